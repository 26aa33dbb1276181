nodeSelector:
  disk: ssd
