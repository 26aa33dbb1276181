"""Rules on the Helm sources of one Application."""
