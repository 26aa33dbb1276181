"""Runs Helm, Kustomize and Jsonnet as Argo CD does, from a root to every Application."""
