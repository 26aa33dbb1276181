apiVersion: v2
name: chart
version: "1.0.0"
dependencies:
  - name: cache
    version: 1.0.0
    alias: sessions
    condition: cache.enabled
