"""Chart repositories and OCI registries."""
