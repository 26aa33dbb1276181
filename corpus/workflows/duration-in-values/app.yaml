apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: argo-workflows
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://charts.example.com/argo
    chart: argo-workflows
    targetRevision: 0.42.3
    helm:
      values: |
        controller:
          initialDelay: "30"  # expect error[workflow-duration]
          podGCDeleteDelayDuration: 1d  # expect error[workflow-duration]
          persistence:
            archiveTTL: 1h30m  # expect error[workflow-duration]
            connectionPool: {connMaxLifetime: 0s}
          metricsConfig: {enabled: true, metricsTTL: 500ms}  # expect error[workflow-duration]
          telemetryConfig: {enabled: false, metricsTTL: 500ms}
          workflowDefaults:
            spec:
              podGC:
                deleteDelayDuration:  # expect error[workflow-duration]
                  duration: 30s
              retryStrategy:
                backoff: {duration: 10}
        server:
          sso: {enabled: true, sessionExpiry: 10d}  # expect error[workflow-duration]
