apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: literal
  templates:
    - name: literal
      container:
        image: alpine
        env:  # expect warning[workflow-defaults-discarded]
          - {name: MODE, value: fast}
    - name: set
      containerSet:
        containers:
          - name: main
            image: alpine
            env:  # expect warning[workflow-defaults-discarded]
              - name: EMPTY
