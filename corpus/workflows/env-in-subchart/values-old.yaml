workflows:
  images:
    tag: v3.4.5@sha256:0123
