apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: addons
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: addons
    directory:
      recurse: true
  destination:
    server: https://kubernetes.default.svc
    namespace: ingress
