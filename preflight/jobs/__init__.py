"""One function a command, from its arguments to its result."""
