{{- define "owner" }}{{ .Values.owner }}{{ end }}
