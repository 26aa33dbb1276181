"""`preflight check`."""
