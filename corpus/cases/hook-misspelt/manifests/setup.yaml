apiVersion: v1
kind: ConfigMap
metadata:
  name: setup
  annotations:
    argocd.argoproj.io/hook: presync
data:
  k: v
