mainContainer:
  env:
    - name: TOKEN  # expect error[workflow-env-conflict]
      valueFrom:
        secretKeyRef: {name: api, key: token}
