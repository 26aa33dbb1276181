{{- range $scope := list "" "Cluster" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $scope }}Role
metadata:
  name: ledger
rules:
  - {apiGroups: [""], resources: [pods, configmaps], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $scope }}RoleBinding
metadata:
  name: ledger
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $scope }}Role, name: ledger}
subjects:
  - {kind: ServiceAccount, name: ledger, namespace: ledger}
{{- end }}
