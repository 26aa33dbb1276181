apiVersion: v2
name: platform
version: 1.0.0
dependencies:
  - name: argo-workflows
    version: 0.40.12
    repository: https://charts.example.com/argo
    alias: workflows
