apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shop
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        example.com/part-of-shop: "true"
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shop-reader
  labels:
    example.com/part-of-shop: "true"
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
