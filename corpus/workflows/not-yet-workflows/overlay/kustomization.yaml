resources: [../base]
patches:
  - path: patch.yaml
