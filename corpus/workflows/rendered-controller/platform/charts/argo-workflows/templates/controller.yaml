apiVersion: v1
kind: ConfigMap
metadata:
  name: workflow-controller-configmap
data:
  config: |
    instanceID: {{ .Values.controller.instanceID.explicitID }}
    mainContainer: {{- toYaml .Values.mainContainer | nindent 6 }}
    workflowDefaults: {{- toYaml .Values.controller.workflowDefaults | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: workflow-controller
spec:
  template:
    spec:
      containers:
        - name: controller
          image: quay.io/argoproj/workflow-controller:{{ .Chart.AppVersion }}
          args: [--configmap, workflow-controller-configmap]
