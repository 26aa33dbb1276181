annotations: {}
