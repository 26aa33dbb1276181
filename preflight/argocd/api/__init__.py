"""What the API server does with Argo CD's own kinds."""
