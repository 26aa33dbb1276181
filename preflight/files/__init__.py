"""Trees of untrusted files, and archives."""
