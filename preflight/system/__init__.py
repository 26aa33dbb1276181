"""Child processes, the cache and atomic writes."""
