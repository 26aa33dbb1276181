apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shop-checkout-payments-production-europe-west-cluster-two
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: example.com/web:1.0.0
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shop-checkout-payments-production-europe-west-number
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: example.com/web:1.0.0
