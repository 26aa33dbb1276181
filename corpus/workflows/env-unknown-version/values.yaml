mainContainer:
  env:
    - name: REGION  # expect warning[workflow-env-conflict]
      value: eu-west-1
