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
                  value: "{{=asInt(inputs.parameters.n) - 1}}"
                - name: p1
                  value: "{{=asInt(inputs.parameters.n)-1}}"
                - name: p2
                  value: "{{=inputs.parameters.n-1}}"
                - name: p3
                  value: "{{=asInt(inputs.parameters['num-1'])-asInt(inputs.parameters.n)}}"
                - name: p4
                  value: "{{=steps['loop-step'].outputs.parameters['my-results']}}"
                - name: p5
                  value: "{{='steps.loop-step.outputs.result' + \"inputs.parameters.a-b\"}}"
                - name: p6
                  value: "{{steps.loop-step.outputs.parameters.my-results}}"
                - name: p7
                  value: "{{=sprig.last(sprig.fromJson(steps.loop.outputs.result))}}"
                - name: p8
                  value: "{{=jsonpath(steps.loop.outputs.result, '$[0]')}}"
                - name: p9
                  value: "{{=sprig.append(sprig.list(), steps.loop.outputs.result)}}"
                - name: p10
                  value: "{{=sprig.last(sprig.splitList(',', steps.once.outputs.result))}}"
                - name: p11
                  value: "{{=len(steps.once.outputs.result)}}"
                - name: p12
                  value: "{{=len(steps.loop.outputs.result) > 2}}"
                - name: p13
                  value: "{{=let k = 2; workflow.duration-k}}"
        - - name: each
            template: emit
            withItems: [{"n": 3, k: 1}]
            when: "{{=item.n-1 > item.n-item.k}}"
    - name: graph
      dag:
        tasks:
          - {name: a-b, template: emit}
          - name: c
            template: emit
            depends: a-b.Succeeded
            withParam: "{{tasks.a-b.outputs.result}}"
    - name: job
      resource:
        action: get
        manifest: "{}"
        successCondition: workflow.is-done == true
