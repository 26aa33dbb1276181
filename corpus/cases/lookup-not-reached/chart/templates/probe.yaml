apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  {{- if .Values.token }}
  token: {{ .Values.token }}
  {{- else }}
  token: {{ lookup "v1" "ConfigMap" "demo" "probe" | dig "data" "token" (randAlphaNum 12) }}
  {{- end }}
