apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  resourceVersion: "12345"
data:
  colour: red
