"""The search through commits and published versions."""
