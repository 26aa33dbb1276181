apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  templates:
    - name: main
      steps:
        - name: one  # expect error[workflow-malformed]
          template: other
    - name: other
      container:
        env: {A: b}  # expect error[workflow-malformed]
    - just a string  # expect error[workflow-malformed]
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: map
spec:
  templates:  # expect error[workflow-malformed]
    main: {}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: typo
spec:
  entrypoint: mian  # expect error[workflow-malformed]
  templates:
    - name: main
      container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow  # expect error[workflow-malformed]
metadata:
  name: report
spec:
  schedules: ["0 * * * *"]
