"""The reports of `preflight diff`, one module a format."""
