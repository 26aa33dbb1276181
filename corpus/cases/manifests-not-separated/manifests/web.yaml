apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  k: v
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker
data:
  k: v
