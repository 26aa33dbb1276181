apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: {name: nightly}
spec:
  schedules: ["0 2 * * *"]
  workflowSpec:  # expect error[workflow-unresolved]
    entrypoint: main
    arguments:
      parameters: [{name: region, value: eu}]
    templates:
      - name: main
        inputs:
          parameters: [{name: team}]
        dag:
          tasks:
            - {name: count, template: count}
            - {name: bare, template: say}  # expect error[workflow-unresolved]
            - name: early
              template: say
              arguments:
                parameters:
                  - {name: text, value: "{{tasks.count.outputs.result}}"}  # expect error[workflow-unresolved]
            - name: late
              template: say
              depends: count
              when: "{{steps.count.status}} == Succeeded"  # expect error[workflow-unresolved]
              arguments:
                parameters:
                  - {name: text, value: "{{tasks.count.outputs.parameters.sum}}"}  # expect error[workflow-unresolved]
      - name: count
        container: {image: tools, args: ["{{workflow.parameters.regoin}}"]}  # expect error[workflow-unresolved]
        outputs:
          parameters: [{name: total, valueFrom: {path: /total}}]
      - name: say
        inputs:
          parameters: [{name: text}]
        script:
          image: tools
          source: |
            echo {{inputs.parameters.text}}
            echo {{ inputs.parameters.txet }}  # expect error[workflow-unresolved]
