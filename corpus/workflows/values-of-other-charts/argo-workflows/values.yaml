global:
  imageRegistry: ""
controller:
  workflowDefaults: text
