tag: v1
memory: 256Mi
