apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: team
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: manifests
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
