apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  mainContainer: |
    env:
      - {name: OTHER, value: x}
      - name: REGION  # expect error[workflow-env-conflict]
        value: eu-west-1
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
          image: quay.io/argoproj/workflow-controller:v3.6.4
          args: [--configmap, workflow-controller-configmap]
