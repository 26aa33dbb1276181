apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: named
  podSpecPatch: '{"containers": [{"name": "proxy", "tty": true}], "metadata": {}}'  # expect warning[workflow-pod-spec-patch]
  templates:
    - name: named
      inputs: {parameters: [{name: cpu, default: 1}]}
      podSpecPatch: |
        spec:  # expect warning[workflow-pod-spec-patch]
          priority: 1
        containers:
          - name: worker  # expect error[workflow-pod-spec-patch]
            resources: {limits: {cpu: "{{inputs.parameters.cpu}}"}}
          - name: main
            resource: {}  # expect warning[workflow-pod-spec-patch]
      container: {name: worker, image: alpine}
    - name: broken
      podSpecPatch: '{"containers": [{"name": "main"}'  # expect error[workflow-pod-spec-patch]
      container: {image: alpine}
    - name: fine
      inputs: {parameters: [{name: grace, default: 5}, {name: container, default: main}]}
      podSpecPatch: |
        terminationGracePeriodSeconds: {{inputs.parameters.grace}}
        initContainers: [{name: init, tty: true}]
        containers:
          - {name: wait, tty: true}
          - {name: supervisor, tty: true}
          - {name: proxy, tty: true}
          - {name: member, tty: true}
          - {name: added, image: busybox}
          - {name: "{{inputs.parameters.container}}", tty: true}
      sidecars: [{name: proxy, image: envoy}]
      containerSet:
        containers: [{name: member, image: alpine}]
    - name: computed
      inputs: {parameters: [{name: patch, default: "{}"}]}
      podSpecPatch: "{{inputs.parameters.patch}}"
      container: {image: alpine}
