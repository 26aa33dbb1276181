settings: ''
