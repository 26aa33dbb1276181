apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  config: |
    containerRuntimeExecutor: emissary  # expect error[workflow-controller-config]
    Parallelism: 10
    synchronization: {}  # expect error[workflow-controller-config]
    links: {name: logs}  # expect error[workflow-controller-config]
    workflowDefaults:
      ttlStrategy: {secondsAfterCompletion: 60}  # expect error[workflow-controller-config]
      spec:
        serviceAcountName: runner  # expect error[workflow-controller-config]
    mainContainer:
      nodeSelector: {pool: jobs}  # expect error[workflow-controller-config]
      resources: {limits: {example.com/gpu: 1}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: workflow-controller
spec:
  template:
    spec:
      containers:
        - name: controller
          image: quay.io/argoproj/workflow-controller:v3.5.4
          args: [--configmap, workflow-controller-configmap]
