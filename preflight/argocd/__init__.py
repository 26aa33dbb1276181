"""How each Argo CD release reads files, sources and Applications."""
