"""Sources that a config management plugin renders."""
