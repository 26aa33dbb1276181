"""Directory sources, with their Jsonnet."""
