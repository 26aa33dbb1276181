"""What each file of a repository is, and where rendering starts."""
