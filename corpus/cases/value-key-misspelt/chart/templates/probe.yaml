apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  replicas: {{ .Values.replicaCount | quote }}
  tag: {{ .Values.image.tag }}
