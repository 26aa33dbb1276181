apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: argo-workflows
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: argo}
  source:
    repoURL: https://charts.example.com/argo
    chart: argo-workflows
    targetRevision: 0.22.11
    helm:
      valuesObject:
        mainContainer:
          env:
            - name: REGION
              value: eu-west-1
          volumeMounts:  # expect warning[workflow-defaults-discarded]
            - {name: certs, mountPath: /certs}
        controller:
          podGCGracePeriodSeconds: 0  # expect warning[workflow-defaults-discarded]
