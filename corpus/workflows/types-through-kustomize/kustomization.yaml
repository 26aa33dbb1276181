resources: [plain.yaml, patched.yaml]
patches:
  - target: {kind: WorkflowTemplate, name: patched}
    patch: '[{op: add, path: /spec/serviceAccountName, value: runner}]'
