"""Helm sources."""
