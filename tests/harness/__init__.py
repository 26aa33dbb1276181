"""Real Helm, Argo CD and other programs for the tests. Whatever is started here talks to loopback only."""
