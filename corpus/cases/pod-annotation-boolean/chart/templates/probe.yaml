apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      containers:
        - {name: web, image: web}
