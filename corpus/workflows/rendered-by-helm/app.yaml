apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: jobs
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: jobs
