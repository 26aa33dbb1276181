{{- $cluster := lookup "v1" "ConfigMap" "kube-system" "cluster" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  domain: {{ dig "data" "domain" "localhost" $cluster }}
