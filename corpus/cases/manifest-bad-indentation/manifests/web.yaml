apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  a: b
    c: d
