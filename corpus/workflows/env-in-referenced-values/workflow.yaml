apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: report
spec:
  templates:
    - name: list
      data:
        source: {artifactPaths: {name: files, s3: {key: in}}}
        transformation: [{expression: data}]
