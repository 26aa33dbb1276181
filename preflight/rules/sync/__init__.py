"""Rules on the sync of one Application."""
