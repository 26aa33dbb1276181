"""Charts that no Application reaches, rendered as Argo CD would install them."""
