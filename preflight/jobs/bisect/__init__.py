"""`preflight bisect`."""
