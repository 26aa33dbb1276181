apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  destination:
    name: in-cluster
    namespace: default
  source:
    path: web
    repoURL: https://git.example.com/team/deploy.git
  syncPolicy: {automated: {}}
