helmCharts:
  - name: argo-workflows
    repo: https://charts.example.com/argo
    version: 0.45.0
    valuesFile: values.yaml
