apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: argo-workflows
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://charts.example.com/argo
    chart: argo-workflows
    targetRevision: 0.45.0
    helm:
      releaseName: green
      valuesObject:
        controller:
          instanceID: {enabled: true, useReleaseName: true}
