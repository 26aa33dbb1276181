"""Runs a real kube-apiserver, and sends it objects as Argo CD would. It works on plain dicts."""
