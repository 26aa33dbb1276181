replicaCount: 1
image:
  tag: v1
