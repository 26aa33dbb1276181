argo submit --instanceid blue workflow.yaml
