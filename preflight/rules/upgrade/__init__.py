"""Rules on what differs between two Argo CD releases."""
