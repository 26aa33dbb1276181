apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: apply
  templates:
    - name: apply
      resource:
        action: apply
        manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: report}}"
