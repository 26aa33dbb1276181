apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: argo-workflows
spec:
  chart:
    spec: {chart: argo-workflows, version: 0.22.x}
  values:
    mainContainer:
      env:
        - name: REGION  # expect error[workflow-env-conflict]
          value: eu-west-1
