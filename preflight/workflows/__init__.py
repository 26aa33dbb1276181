"""Argo Workflows specs, controller settings, expressions and durations."""
