workflows:
  mainContainer:
    env:
      - name: REGION  # expect error[workflow-env-conflict]
        value: eu-west-1
