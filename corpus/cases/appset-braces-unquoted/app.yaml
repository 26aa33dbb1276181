apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  namespace: argocd
spec:
  generators:
    - list:
        elements:
          - env: dev
          - env: prod-east
  template:
    metadata:
      name: shop-{{env}}
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: shop-{{env}}
      source:
        repoURL: https://git.example.com/team/deploy.git
        targetRevision: HEAD
        path: chart
        helm:
          valueFiles:
            - {{env}}.yaml
