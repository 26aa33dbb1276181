"""Rules that are given one rendered Application."""
