"""The glob dialects that Argo CD uses."""
