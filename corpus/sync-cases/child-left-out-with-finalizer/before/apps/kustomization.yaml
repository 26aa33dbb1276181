resources:
  - shop.yaml
  - keep.yaml
