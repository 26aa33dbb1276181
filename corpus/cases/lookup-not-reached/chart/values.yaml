token: ''
