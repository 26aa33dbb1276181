pattern: ''
