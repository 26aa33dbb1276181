apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  {{- toYaml .Values.spec | nindent 2 }}
