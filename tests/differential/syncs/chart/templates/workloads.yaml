apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
spec:
  serviceName: ledger
  replicas: 2
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: ledger
          image: example.com/ledger:1.4.0
          args: [--data, /data]
          env:
            - {name: LOG_LEVEL, value: info}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: sql, containerPort: 5432, protocol: TCP}
          readinessProbe:
            tcpSocket: {port: sql}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/ledger}
      volumes:
        - name: settings
          configMap: {name: ledger}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: "example.com/ledger:1.4.0", args: [migrate]}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
spec:
  schedule: 15 3 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - {name: backup, image: "example.com/ledger:1.4.0", args: [backup]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ledger
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: ledger}
