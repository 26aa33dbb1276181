apiVersion: v2
name: jobs
version: 1.0.0
