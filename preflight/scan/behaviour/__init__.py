"""How one version of a chart behaves when Argo CD installs it."""
