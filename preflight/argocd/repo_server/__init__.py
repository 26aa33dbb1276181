"""How the repo-server turns a source into objects."""
