"""Finds Helm, Kustomize, kube-apiserver and etcd in the versions that a verdict needs, and fetches what is missing."""
