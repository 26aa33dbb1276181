"""What the application controller decides."""
