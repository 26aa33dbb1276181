"""YAML and JSON read as Go reads them, with positions."""
