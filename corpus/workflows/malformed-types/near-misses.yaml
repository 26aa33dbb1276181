apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: sound
  labels: {day: 2024-01-31}
spec:
  entrypoint: main
  parallelism: 2.0
  priority: ${PRIORITY}
  archiveLogs: "{{ archive_logs }}"
  hostNetwork: no
  arguments:
    parameters:
      - {name: port, value: 8080, enum: [80, 8080]}
      - {name: debug, value: true}
  templates:
    - name: main
      steps:
        - - {name: items, template: serve, withItems: [1, true, 2.5]}
          - {name: count, template: serve, withSequence: {count: 3}}
    - name: serve
      inputs:
        parameters: [{name: ratio, default: 0.5}]
      retryStrategy: {limit: "3", backoff: {factor: 2}}
      podSpecPatch: |
        containers:
          - name: main
            tty: {{workflow.parameters.debug}}
            resources: {limits: {cpu: 2}}
      container:
        image: alpine
        resources: {limits: {cpu: 0.5}}
        readinessProbe: {httpGet: {port: 8080}}
        env:
          - {name: PORT, value: "8080"}
          - {name: TAGGED, value: !!str 8080}
          - {name: EMPTY, value: }
---
# This one decoder turns a number into the string that it needs.
apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  workflowDefaults: |
    spec:
      nodeSelector: {generation: 2}
