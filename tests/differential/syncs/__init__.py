"""Pairs of commits, synced by the real application controller and checked by preflight."""
