controller:
  initialDelay: 30
