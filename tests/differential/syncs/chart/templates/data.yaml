apiVersion: v1
kind: ConfigMap
metadata:
  name: ledger
data:
  currency: EUR
  digits: "2"
---
apiVersion: v1
kind: Secret
metadata:
  name: ledger
type: Opaque
data:
  user: {{ b64enc "ledger" }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
