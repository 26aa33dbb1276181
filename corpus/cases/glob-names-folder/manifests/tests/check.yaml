apiVersion: v1
kind: ConfigMap
metadata:
  name: check
data:
  k: v
