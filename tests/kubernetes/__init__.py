"""preflight.kubernetes and the sync stage, on a real API server."""
