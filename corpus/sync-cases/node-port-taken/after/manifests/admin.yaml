apiVersion: v1
kind: Service
metadata:
  name: admin
spec:
  type: NodePort
  ports:
    - port: 80
      nodePort: 30080
