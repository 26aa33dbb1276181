argo-workflows:
  mainContainer:
    env:
      - name: REGION  # expect error[workflow-env-conflict]
        value: eu-west-1
  controller:
    instanceID: {enabled: true, explicitID: blue}
    workflowDefaults:
      ttlStrategy: {}  # expect error[workflow-controller-config]
