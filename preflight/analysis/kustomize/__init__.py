"""What the kustomizations of a source say, and why Kustomize refuses them."""
