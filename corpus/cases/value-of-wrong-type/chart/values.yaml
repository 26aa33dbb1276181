tag: latest
