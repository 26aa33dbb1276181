apiVersion: v1
kind: ConfigMap
metadata:
  name: old
data:
  k: v
