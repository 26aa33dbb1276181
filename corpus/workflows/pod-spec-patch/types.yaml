apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: types
spec:
  entrypoint: main
  templates:
    - name: main
      podSpecPatch: |
        terminationGracePeriodSeconds: "30" # expect error[workflow-pod-spec-patch]
        tolerations: {key: spot} # expect error[workflow-pod-spec-patch]
        nodeSelector:
          spot: true # expect error[workflow-pod-spec-patch]
          zone: a
        priority: {{workflow.parameters.priority}}
        hostAliases: {{workflow.parameters.aliases}}
        hostNetwork: true
      container: {image: alpine}
