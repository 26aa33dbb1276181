apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shops
  namespace: argocd
spec:
  generators:
    - list:
        elements: [{name: cart}, {name: search}]
  template:
    metadata:
      name: "{{name}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/team/deploy.git
        targetRevision: HEAD
        path: charts/web
        helm:
          valueFiles: ["/values/{{name}}.yaml"]
      destination:
        server: https://kubernetes.default.svc
        namespace: shop
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
