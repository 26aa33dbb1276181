"""A real Kubernetes API server and ApplicationSet controller on loopback."""
