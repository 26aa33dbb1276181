"""Flags and config, resolved once."""
