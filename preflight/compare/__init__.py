"""What differs between two snapshots, and between their findings."""
