apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: wrong
  labels:
    build: 12  # expect error[workflow-malformed]
spec:
  entrypoint: 1  # expect error[workflow-malformed]
  parallelism: "2"  # expect error[workflow-malformed]
  priority: "{{workflow.parameters.priority}}"  # expect error[workflow-malformed]
  podSpecPatch: 5  # expect error[workflow-malformed]
  templates:
    - name: 1  # expect error[workflow-malformed]
      steps:
        - - name: one
            template: 2  # expect error[workflow-malformed]
            when: true  # expect error[workflow-malformed]
    - name: serve
      daemon: "true"  # expect error[workflow-malformed]
      retryStrategy:
        backoff:
          factor: 1.5  # expect error[workflow-malformed]
      podSpecPatch: |
        containers:
          - name: main
            env:
              - {name: PORT, value: 8080}  # expect error[workflow-pod-spec-patch]
      container:
        image: 3.12  # expect error[workflow-malformed]
        args:
          - 60  # expect error[workflow-malformed]
        ports:
          - containerPort: &port 8080
        env:
          - name: PORT
            value: 8080  # expect error[workflow-malformed]
          - name: SAME_PORT
            value: *port  # expect error[workflow-malformed]
          - name: DEBUG
            value: yes  # expect error[workflow-malformed]
