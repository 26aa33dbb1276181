apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  templates:
    - name: main
      steps: [[{name: a, template: plain}, {name: b, template: wait}]]
    - name: plain
      container: {image: alpine, env: []}
      initContainers:
        - {name: first, image: alpine, env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
      sidecars:
        - {name: beside, image: alpine, env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
    - name: overrides
      container:
        image: alpine
        env:
          - {name: REGION, value: us-east-1}
          - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - name: wait
      suspend: {}
    - name: call
      http: {url: "https://example.com"}
