apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  level: {{ if .Values.debug }}debug{{ else }}info{{ end }}
