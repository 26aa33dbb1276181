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
                  value: "{{=sprig.last(steps['loop-step'].outputs.parameters['my-results'])}}"  # expect error[workflow-loop-output]
                - name: p1
                  value: "{{=last(steps.loop.outputs.result)}}"  # expect error[workflow-loop-output]
                - name: p2
                  value: "{{=sprig.join(',', steps.loop.outputs.result)}}"  # expect error[workflow-loop-output]
                - name: p3
                  value: "{{=steps.loop.outputs.result[0]}}"  # expect error[workflow-loop-output]
                - name: p4
                  value: "{{=steps.loop.outputs.result | map(# + 1)}}"  # expect error[workflow-loop-output]
                - name: p5
                  value: "{{='a' in steps.loop.outputs.result}}"  # expect error[workflow-loop-output]
                - name: p6
                  value: "{{=sprig.first(steps.loop.outputs.parameters)}}"  # expect error[workflow-loop-output]
                - name: p7
                  value: "{{=len(steps.loop.outputs.result)}}"  # expect warning[workflow-loop-output]
