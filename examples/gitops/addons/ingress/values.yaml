controller:
  replicaCount: 2
  # Deployment or DaemonSet
  kind: Deployment

  service:
    type: LoadBalancer

  autoscaling:
    enabled: false
    apiVersion: autoscaling/v2
    triggers: []
    # - type: prometheus
    #   metadata:
    #     threshold: "100"
