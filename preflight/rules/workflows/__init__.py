"""Rules that are given the Workflows and the controller settings in sight."""
