"""A real Kubernetes API server, and the controllers of Argo CD on it."""
