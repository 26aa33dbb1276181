"""Where files come from: folders, git, chart repositories, registries and the cache."""
