cache:
  enabled: true
  size: 2
