apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rollout.yaml
configMapGenerator:
  - name: settings
    literals:
      - colour=blue
