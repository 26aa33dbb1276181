apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
  namespace: argocd
spec:
  project: default
  destination:
    name: in-cluster
    namespace: argocd
  source:
    path: apps
    repoURL: https://git.example.com/team/deploy.git
  syncPolicy: {automated: {prune: true}}
