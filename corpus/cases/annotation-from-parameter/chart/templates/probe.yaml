apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
  annotations: {{ toJson .Values.annotations }}
data:
  k: v
