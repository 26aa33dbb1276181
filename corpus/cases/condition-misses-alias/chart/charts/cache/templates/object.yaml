apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
data:
  k: v
