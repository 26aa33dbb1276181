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
        - - name: s1
            template: run
            when: '{{workflow.parameters.a}} != us-east-1 && ({{workflow.parameters.n}} > 1)'  # expect error[workflow-unquoted-when]
        - - name: s2
            template: run
            when: not-ready == {{workflow.parameters.state}}  # expect error[workflow-unquoted-when]
        - - name: flip-coin
            template: run
            when: "'{{workflow.parameters.state}}' in (ready, not-ready)"  # expect error[workflow-unquoted-when]
        - - name: s4
            template: run
            when: "{{steps.flip-coin.outputs.result}} == heads"
        - - name: s5
            template: run
            when: "'{{workflow.parameters.state}}' == 'not-ready'"
        - - name: s6
            template: run
            when: "[{{workflow.parameters.state}}] == [not-ready]"
        - - name: s7
            template: run
            when: "{{workflow.parameters.n}}-1 > 5-2"
        - - name: s8
            template: run
            when: "{{workflow.parameters.state}} =~ \"^not-ready\""
