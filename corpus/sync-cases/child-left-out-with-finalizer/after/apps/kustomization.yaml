resources:
  - keep.yaml
