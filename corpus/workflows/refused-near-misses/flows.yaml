apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: {name: nightly}
spec:
  schedules: ["0 2 ? jan-MAR mon,fri", "5/15 * * * *", "@daily", "@every 90m", "CRON_TZ=UTC 0 2 * * 0", "${SCHEDULE}"]
  workflowSpec:
    workflowTemplateRef: {name: library}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: library}
spec:
  entrypoint: main
  arguments:
    parameters: [{name: keep_days, value: "7"}]
  templates:
    - name: main
      inputs:
        parameters: [{name: keep_days}]
      dag:
        tasks:
          - {name: first, template: say}
          - {name: second, template: say, depends: first.Failed || first}
          - name: third
            depends: second
            arguments:
              parameters: [{name: own, value: "{{tasks.first.outputs.result}}"}]
            inline:
              inputs:
                parameters: [{name: own}]
              container: {image: tools, args: ["{{inputs.parameters.own}}"]}
          - {name: elsewhere, templateRef: {name: out-of-sight, template: any}}
    - name: say
      inputs:
        parameters: [{name: text, default: ""}]
      container:
        image: tools
        args: ["{{workflow.parameters.keep_days}}", "{{workflow.parameters.json}}", "{{tasks.name}}", "{{=inputs.a}}"]
---
# `argo submit -p` gives it the parameter.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: by-hand-}
spec:
  templates:
    - name: main
      container: {image: tools, args: ["{{workflow.parameters.given}}"]}
