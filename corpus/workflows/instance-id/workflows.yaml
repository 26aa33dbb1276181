apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:  # expect warning[workflow-instance-id]
  name: unlabelled
spec:
  schedules: ["0 * * * *"]
  workflowSpec:
    entrypoint: main
    templates:
      - name: main
        container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: wrong
  labels:
    workflows.argoproj.io/controller-instanceid: red  # expect warning[workflow-instance-id]
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: blue
  labels:
    workflows.argoproj.io/controller-instanceid: blue
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: green
  labels:
    workflows.argoproj.io/controller-instanceid: green
spec:
  schedules: ["0 * * * *"]
  workflowSpec:
    entrypoint: main
    templates:
      - name: main
        container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: library
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:  # expect note[workflow-instance-id]
  generateName: by-hand-
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
