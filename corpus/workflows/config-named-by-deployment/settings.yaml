apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  initialDelay: 1d  # expect error[workflow-duration]
