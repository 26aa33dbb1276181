apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations:
    argocd.argoproj.io/sync-options: Replace=true
spec:
  volumeName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
