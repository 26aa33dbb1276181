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
                  value: "{{=sprig.last(steps.loop-step.outputs.parameters.my-results)}}"  # expect error[workflow-hyphenated-name] error[workflow-loop-output]
                - name: p1
                  value: '{{=workflow.parameters.dry-run == "yes"}}'  # expect error[workflow-hyphenated-name]
                - name: p2
                  value: café-{{=asInt(inputs.parameters.num-1) - 1}}  # expect error[workflow-hyphenated-name]
                - name: p3
                  value: "\u00e9\t{{=steps.once.outputs.parameters?.my-results ?? \"a-b\"}}"  # expect error[workflow-hyphenated-name]
                - name: p4
                  value: |
                    echo start
                    echo {{=steps.once.outputs.parameters.my-results}}  # expect error[workflow-hyphenated-name]
                - name: p5
                  value: >-
                    echo {{= sprig.trim(
                      workflow.parameters.from-the-caller) }}  # expect error[workflow-hyphenated-name]
                - name: p6
                  value: "{{=steps.no-such-step.outputs.result}}"  # expect error[workflow-hyphenated-name]
        - - name: each
            template: emit
            withItems: [{first-name: a}]
            when: "{{=item.first-name == 'a'}}"  # expect error[workflow-hyphenated-name]
            hooks:
              failed: {template: emit, expression: steps.loop-step.status != "Failed"}  # expect error[workflow-hyphenated-name]
      outputs:
        parameters:
          - name: out
            valueFrom:
              expression: steps.once.outputs.parameters.my-results  # expect error[workflow-hyphenated-name]
        artifacts:
          - name: file
            fromExpression: "steps.once.outputs.artifacts.my-file"  # expect error[workflow-hyphenated-name]
