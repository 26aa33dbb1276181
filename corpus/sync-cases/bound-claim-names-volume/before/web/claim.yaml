apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  volumeName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
