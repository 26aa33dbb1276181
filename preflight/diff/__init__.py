"""What a change does to the cluster: its fields, their causes and their effects."""
