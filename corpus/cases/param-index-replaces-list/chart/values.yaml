hosts:
  - name: localhost
    path: /
