apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: report
spec:
  podGC: {deleteDelayDuration: 30s}
  activeDeadlineSeconds: 300
  templates:
    - name: retry
      inputs: {parameters: [{name: cap, default: 1m}]}
      timeout: 1h30m
      activeDeadlineSeconds: "300"
      memoize: {key: k, maxAge: ""}
      retryStrategy:
        backoff: {duration: "10", maxDuration: 1.5h, cap: "{{inputs.parameters.cap}}"}
      container: {image: alpine}
