"""One check, from targets to result."""
