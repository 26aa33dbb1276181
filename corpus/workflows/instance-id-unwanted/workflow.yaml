apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: report
  labels:
    workflows.argoproj.io/controller-instanceid: blue  # expect warning[workflow-instance-id]
spec:
  schedules: ["0 * * * *"]
  workflowSpec:
    entrypoint: main
    templates:
      - name: main
        container: {image: alpine}
