"""Small charts with no Application."""

from tests import builders

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n"
NEEDS_HOST = CONFIG_MAP + 'data:\n  host: {{ required "set host" .Values.host }}\n'
ANNOTATED = CONFIG_MAP + "  annotations:\n{{ toYaml .Values.notes | indent 4 }}\n"
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Values.app }}
  template:
    metadata:
      labels:
        app: {{ .Values.app }}
    spec:
      containers:
      - name: main
        image: nginx
        resources:
          limits:
            memory: {{ .Values.memory }}
"""
SIZED = "app: shop\nmemory: 1Gi\n"
CLAIM = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
"""
STATEFUL_SET = (
    DEPLOYMENT.replace("Deployment", "StatefulSet")
    + """\
  volumeClaimTemplates:
  {{- range .Values.claims }}
  - metadata: {name: {{ . }} }
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  {{- end }}
"""
)
LARGE_CRD = f"""\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {{type: object, description: {"x" * 270_000}}}
"""


def chart(template, values="", name="web", **more):
    return builders.chart(template, values, f"charts/{name}", **more)


def library(body):
    define = {"templates/_it.tpl": f'{{{{ define "it" }}}}\n{body}{{{{ end }}}}\n'}
    return chart(None, name="common", more="type: library\n", files=define)


USES_LIBRARY = "dependencies:\n- {name: common, version: 1.x, repository: 'file://../common'}\n"
