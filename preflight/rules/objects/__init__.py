"""Rules on the objects that one Application renders."""
