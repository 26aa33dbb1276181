"""The two sides of a change, for `check --since` and `diff`."""
