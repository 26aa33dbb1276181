apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  annotations:
    argocd.argoproj.io/manifest-generate-paths: .
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: overlays/prod
  syncPolicy:
    automated:
      prune: true
    syncOptions:
      - CreateNamespace=true
