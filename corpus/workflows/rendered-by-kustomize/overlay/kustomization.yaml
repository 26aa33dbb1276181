namePrefix: prod-
resources: [../base]
labels:
  - pairs: {workflows.argoproj.io/controller-instanceid: blue}
patches:
  - path: patch.yaml
