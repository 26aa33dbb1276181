apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: a-name-that-is-one-character-longer-than-cron-permits  # expect error[workflow-refused]
spec:
  schedules:
    - "0 0 2 * * *"  # expect error[workflow-refused]
    - "0 2 * * 7"  # expect error[workflow-refused]
    - "0 22-2 * * *"  # expect error[workflow-refused]
    - "0 2 L * *"  # expect error[workflow-refused]
    - "*/0 * * * *"  # expect error[workflow-refused]
    - "@every 1d"  # expect error[workflow-refused]
  concurrencyPolicy: forbid  # expect error[workflow-refused]
  workflowSpec:  # expect error[workflow-refused]
    templates:
      - name: main
        container: {image: tools}
