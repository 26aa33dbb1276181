"""What the names on the command line stand for."""
