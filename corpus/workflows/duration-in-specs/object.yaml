apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  podGC:
    strategy: OnPodCompletion
    deleteDelayDuration:  # expect error[workflow-duration]
      duration: 30s
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
