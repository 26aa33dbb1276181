"""Rules on what a change does, under `--since`."""
