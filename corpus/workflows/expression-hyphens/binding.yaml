apiVersion: argoproj.io/v1alpha1
kind: WorkflowEventBinding
metadata:
  name: report
spec:
  event:
    selector: metadata.x-github-event == ["push"]  # expect error[workflow-hyphenated-name]
  submit:
    workflowTemplateRef: {name: report}
