apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  owner: {{ include "owner" . }}
  centre: {{ index .Values "cost-centre" }}
  host: {{ tpl .Values.host . }}
