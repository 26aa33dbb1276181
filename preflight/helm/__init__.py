"""How Helm reads and merges values."""
