"""Git repositories: remote ones, and the checkout."""
