apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  maxBytes: {{ .Values.maxBytes | quote }}
