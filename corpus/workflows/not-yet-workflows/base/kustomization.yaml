resources: [workflow.yaml]
