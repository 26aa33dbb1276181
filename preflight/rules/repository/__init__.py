"""Rules on all the Applications of a repository together."""
