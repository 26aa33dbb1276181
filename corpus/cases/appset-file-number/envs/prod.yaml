env: prod
memory: 134217728
