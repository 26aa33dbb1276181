colour: grey
limits:
  cpu: 200m
