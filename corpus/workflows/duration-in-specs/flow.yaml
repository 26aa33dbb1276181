apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: report
spec:
  schedules: ["0 * * * *"]
  startingDeadlineSeconds: 1m  # expect error[workflow-duration]
  workflowSpec:
    podGC: {deleteDelayDuration: {duration: "30s"}, strategy: OnPodCompletion}  # expect error[workflow-duration]
    entrypoint: main
    templates:
      - name: main
        container: {image: alpine}
