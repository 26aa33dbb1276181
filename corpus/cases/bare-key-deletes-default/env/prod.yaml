limits:
  # cpu: 400m
