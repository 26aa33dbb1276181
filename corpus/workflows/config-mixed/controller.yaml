apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  config: |
    parallelism: 10
  navColor: red  # expect error[workflow-controller-config]
