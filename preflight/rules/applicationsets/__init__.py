"""Rules that are given one expanded ApplicationSet."""
