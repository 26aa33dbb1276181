apiVersion: argoproj.io/v1alpha1
kind: ClusterWorkflowTemplate
metadata:
  name: report
spec:
  ttlStrategy:
    secondsAfterCompletion: "300"  # expect error[workflow-duration]
  templateDefaults:
    timeout: 1d  # expect error[workflow-duration]
  templates:
    - name: retry
      timeout: "30"  # expect error[workflow-duration]
      activeDeadlineSeconds: 5m  # expect error[workflow-duration]
      memoize: {key: k, maxAge: '7d'}  # expect error[workflow-duration]
      retryStrategy:
        backoff:
          duration: 10  # expect error[workflow-duration]
          maxDuration: 5 minutes  # expect error[workflow-duration]
      container: {image: alpine}
    - name: set
      containerSet:
        retryStrategy: {retries: 2, duration: -1s}  # expect error[workflow-duration]
        containers: [{name: main, image: alpine}]
    - name: wait
      suspend:
        duration: &day 1d  # expect error[workflow-duration]
