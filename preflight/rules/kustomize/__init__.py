"""Rules on kustomizations that build, and do not do what they say."""
