apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  tag: {{ trunc 7 .Values.tag | quote }}
