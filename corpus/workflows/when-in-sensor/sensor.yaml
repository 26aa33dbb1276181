apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata:
  name: report
spec:
  triggers:
    - template:
        name: run
        argoWorkflow:
          operation: submit
          source:
            resource:
              apiVersion: argoproj.io/v1alpha1
              kind: Workflow
              metadata:
                name: report
              spec:
                entrypoint: main
                templates:
                  - name: run
                    container: {image: alpine}
                  - name: main
                    steps:
                      - - name: s0
                          template: run
                          when: "{{workflow.parameters.state}} == not-ready"  # expect error[workflow-unquoted-when]
