"""ApplicationSets."""
