apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  accessModes: [ReadWriteOnce]
  capacity:
    storage: 1Gi
  hostPath:
    path: /srv/shop
