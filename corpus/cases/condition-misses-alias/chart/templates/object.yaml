apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  k: v
