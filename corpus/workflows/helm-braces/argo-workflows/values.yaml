artifactRepository:
  s3:
    keyFormat: "{{`{{workflow.name}}`}}/logs"  # expect error[workflow-helm-braces]
  gcs:
    keyFormat: "{{workflow.name}}/logs"  # expect error[workflow-helm-braces]
  azure:
    container: "{{ .Release.Name }}"
    blobNameFormat: '{{ "{{workflow.name}}" }}/{{`{{pod.name}}`}}'
controller:
  workflowDefaults:
    spec:
      podMetadata:
        labels:
          fine: "{{workflow.name}}"
          escaped: '{{ "{{" }}workflow.name}}'  # expect error[workflow-helm-braces]
extraObjects:
  - apiVersion: argoproj.io/v1alpha1
    kind: WorkflowTemplate
    metadata:
      name: greet
    spec:
      templates:
        - name: main
          inputs:
            parameters: [{name: first-name}]
          container:
            image: alpine
            args:
              - "{{ inputs.parameters.first-name }}"  # expect error[workflow-helm-braces]
              - "{{`{{inputs.parameters.first-name}}`}}"
              - "{{`{{=inputs.parameters.first-name}}`}}"  # expect error[workflow-hyphenated-name]
