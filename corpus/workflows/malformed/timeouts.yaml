apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: timeouts
spec:
  entrypoint: main
  templates:
    - name: main
      timeout: 10m # expect error[workflow-malformed]
      steps:
        - - {name: work, template: work}
    - name: work
      timeout: 5m
      container: {image: alpine}
