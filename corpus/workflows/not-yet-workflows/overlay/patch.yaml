apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  volumes: [{name: work, emptyDir: {}}]
