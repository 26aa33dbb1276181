apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: plain
  annotations: {revision: 3}
spec:
  templates:
    - name: main
      container:
        image: alpine
        env:
          - {name: DEBUG, value: yes}
          - {name: PORT, value: 8080}  # expect error[workflow-malformed]
