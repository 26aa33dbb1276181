"""gobwas/glob 0.2.3, which reads `directory.include` and `exclude`, with the shortcuts that make it inexact.

`a/**/b` matches `a/b`, because prefix and suffix may overlap. `a/{*.json,b.yaml}` misses `a/package.json`, because
the braces are taken to be as long as `b.yaml`. So what is modelled is the library's plan for a pattern.
"""
