sessions:
  enabled: false
