apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: platform
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: workflows
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: workflows
