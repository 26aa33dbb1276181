"""Rules on the directory sources of one Application."""
