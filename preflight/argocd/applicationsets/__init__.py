"""What the ApplicationSet controller generates."""
