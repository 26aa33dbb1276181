"""What happens to rendered objects: the steps of the controller, and the answers of a real API server."""
