apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: argo-workflows
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  sources:
    - repoURL: https://charts.example.com/argo
      chart: argo-workflows
      targetRevision: 0.40.11
      helm:
        valueFiles: [$values/values/prod.yaml]
    - repoURL: https://git.example.com/team/deploy.git
      targetRevision: HEAD
      ref: values
