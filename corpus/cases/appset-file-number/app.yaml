apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: demo
  namespace: argocd
spec:
  generators:
    - git:
        repoURL: https://git.example.com/team/deploy.git
        revision: HEAD
        files:
          - path: envs/*.yaml
  template:
    metadata:
      name: 'demo-{{env}}'
    spec:
      project: default
      destination:
        name: in-cluster
        namespace: demo
      source:
        repoURL: https://git.example.com/team/deploy.git
        targetRevision: HEAD
        path: chart
        helm:
          parameters:
            - name: limits.memory
              value: '{{memory}}'
