apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  arguments:
    parameters: [{name: dry-run, value: "no"}]
  templates:
    - name: emit
      container: {image: alpine}
      outputs:
        parameters: [{name: my-results, valueFrom: {path: /tmp/out}}]
    - name: main
      inputs:
        parameters: [{name: "n"}, {name: num-1}]
      steps:
        - - {name: loop-step, template: emit, withItems: [1, 2]}
          - {name: loop, template: emit, withSequence: {count: "3"}}
          - {name: once, template: emit}
        - - name: use
            template: emit
            arguments:
              parameters:
                - name: p0
                  value: "{{=workflow.parameters.dry-run}}"
