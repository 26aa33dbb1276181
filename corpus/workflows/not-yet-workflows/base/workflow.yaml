apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine, volumeMounts: [{name: work, mountPath: /work}]}
