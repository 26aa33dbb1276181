apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: {{ .Release.Name }}
spec:
  podGC:
    deleteDelayDuration:  # expect error[workflow-duration]
      duration: 30s
  templates:
    - name: main
      inputs:
        parameters: [{name: first-name}]
      script:
        image: {{ .Values.image }}
        source: |
          echo {{`{{inputs.parameters.first-name}}`}}
          echo {{`{{=inputs.parameters.first-name}}`}}  # expect error[workflow-hyphenated-name]
