image: alpine
