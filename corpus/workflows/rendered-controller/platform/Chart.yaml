apiVersion: v2
name: platform
version: 1.0.0
dependencies:
  - name: argo-workflows
    version: 0.22.11
    repository: https://charts.example.com/argo
