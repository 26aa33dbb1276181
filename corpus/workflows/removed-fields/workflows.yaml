apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: nightly
spec:
  schedule: "0 3 * * *" # expect error[workflow-field-removed]
  workflowSpec:
    entrypoint: main
    priority: 5
    podPriority: 5 # expect warning[workflow-field-removed]
    synchronization:
      mutex: {name: nightly} # expect warning[workflow-field-removed]
    templates:
      - name: main
        synchronization:
          mutexes: [{name: main}]
          semaphore: # expect warning[workflow-field-removed]
            configMapKeyRef: {name: limits, key: main}
        container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: hourly
spec:
  schedule: "30 * * * *" # expect warning[workflow-field-removed]
  schedules: ["0 * * * *"]
  workflowSpec:
    workflowTemplateRef: {name: report}
