apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: argocd
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: argocd
  syncPolicy:
    automated: {}
    syncOptions:
      - Replace=true
