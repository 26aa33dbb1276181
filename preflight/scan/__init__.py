"""The corpus run, its stored results and its site."""
