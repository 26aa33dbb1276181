apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: library
spec:
  entrypoint: build
  volumes: [{name: cache, emptyDir: {}}]
  templates:
    - name: build
      inputs: {parameters: [{name: volume, default: scratch}]}
      volumes: [{name: scratch, emptyDir: {}}]
      container:
        image: alpine
        volumeMounts:
          - {name: cache, mountPath: /cache}  # expect error[workflow-missing-volume]
          - {name: scratch, mountPath: /scratch}
          - {name: certs, mountPath: /certs}
          - {name: "{{inputs.parameters.volume}}", mountPath: /any}
    - name: test
      container:
        image: alpine
        volumeMounts: [{name: work, mountPath: /work}]
      sidecars:
        - name: db
          image: postgres
          volumeMounts: [{name: wrok, mountPath: /work}]  # expect error[workflow-missing-volume]
    - name: never-called
      container:
        image: alpine
        volumeMounts: [{name: unknown, mountPath: /x}]
