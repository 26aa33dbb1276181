apiVersion: v1
kind: ConfigMap
metadata:
  name: secret-store
data:
  k: v
