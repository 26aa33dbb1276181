mainContainer:
  env:
    - name: REGION
      value: eu-west-1
