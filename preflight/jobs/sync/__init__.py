"""The sync stage of a check or a bisection."""
