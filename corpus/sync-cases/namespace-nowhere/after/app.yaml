apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  destination:
    name: in-cluster
    namespace: ''
  source:
    path: web
    repoURL: https://git.example.com/team/deploy.git
