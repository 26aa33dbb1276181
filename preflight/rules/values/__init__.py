"""Rules that are given one values file."""
