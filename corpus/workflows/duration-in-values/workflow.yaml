apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  podGC:
    deleteDelayDuration: 1d  # expect warning[workflow-duration]
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
