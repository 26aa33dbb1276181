"""Generated inputs, each given to preflight and to the real tools. docs/testing.md describes the runs."""
