"""Says before the merge what will fail or silently change under Argo CD."""
