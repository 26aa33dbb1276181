apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  templates:
    - name: main
      timeout: 1d  # expect error[workflow-duration]
      container:
        image: alpine
        volumeMounts:
          - {name: work, mountPath: /work}
          - {name: cache, mountPath: /cache}  # expect error[workflow-missing-volume]
