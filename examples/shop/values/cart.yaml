memory: 128MB
