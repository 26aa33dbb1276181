"""Rules about the use of preflight itself."""
