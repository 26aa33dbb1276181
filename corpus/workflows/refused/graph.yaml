apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: graph-}
spec:
  entrypoint: main
  templates:
    - name: main
      dag:
        tasks:
          - {name: build, template: run}
          - {name: test, template: run, depends: biuld}  # expect error[workflow-refused]
          - {name: pack, template: run, depends: build.Success}  # expect error[workflow-refused]
          - {name: ship, template: run, dependencies: [build]}  # expect error[workflow-refused]
          - {name: clean_up, template: run}  # expect error[workflow-refused]
          - {name: lint, templateRef: {name: library, template: lnit}}  # expect error[workflow-refused]
    - name: circle
      dag:
        tasks:
          - {name: one, template: run, dependencies: [two]}  # expect error[workflow-refused]
          - {name: two, template: run, dependencies: [one]}
    - name: run
      container: {image: tools}
      retryStrategy: {retryPolicy: OnFail}  # expect error[workflow-refused]
    - name: both
      container: {image: tools}
      script: {image: tools, source: date}  # expect error[workflow-refused]
    - name: pause  # expect error[workflow-refused]
      suspend:
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: library}
spec:
  templates:
    - name: lint
      container: {image: tools}
    - name: unused
      steps:
        - - {name: again, template: lint}
        - - {name: again, template: lint}  # expect warning[workflow-refused]
