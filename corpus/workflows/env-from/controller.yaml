apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  mainContainer: |
    envFrom:
      - configMapRef: {name: site}  # expect error[workflow-env-conflict]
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
