apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: demo
  namespace: argocd
spec:
  project: default
  destination:
    name: in-cluster
    namespace: demo
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: chart
    helm:
      values: |
        maxBytes: 10000000
