apiVersion: flows.example.com/v1
kind: Workflow
metadata: {name: x, annotations: {argocd.argoproj.io/sync-wave: "1"}}
spec: {templates: 1}
