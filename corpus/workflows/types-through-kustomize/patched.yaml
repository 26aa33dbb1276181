apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: patched
spec:
  serviceAccountName: 0  # expect warning[workflow-malformed]
