apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: library
spec:
  podSpecPatch: "containers: [{tty: true}]"  # expect warning[workflow-pod-spec-patch]
  entrypoint: main
  templates:
    - name: main
      container: {image: alpine}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  podSpecPatch: "containers: [{tty: true}]"  # expect error[workflow-pod-spec-patch]
  entrypoint: main
  templates:
    - name: main
      steps: [[{name: call, templateRef: {name: library, template: main}}]]
