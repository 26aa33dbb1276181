apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  volumeClaimTemplates: [{metadata: {name: work}}]
  templates:
    - name: main
      dag:
        tasks:
          - {name: build, templateRef: {name: library, template: build}}
          - {name: test, templateRef: {name: library, template: test}}
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: whole
spec:
  workflowTemplateRef: {name: library}
