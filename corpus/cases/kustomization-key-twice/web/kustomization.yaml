apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - settings.yaml
namespace: shop
resources:
  - deployment.yaml
