"""Loopback servers for git, chart repositories and registries, and the content that they serve."""
