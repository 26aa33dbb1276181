apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: report
spec:
  entrypoint: main
  templates:
    - name: main
      script:
        image: python
        source: print(1)
        env:
          - name: REGION
            valueFrom: {configMapKeyRef: {name: site, key: region}}
