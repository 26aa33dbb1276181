"""Small charts with no Application."""

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n"
NEEDS_HOST = CONFIG_MAP + 'data:\n  host: {{ required "set host" .Values.host }}\n'
LABELLED = CONFIG_MAP + "  labels:\n{{ toYaml .Values.labels | indent 4 }}\n"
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


def chart(template, values="", name="web", version="1.0.0", more="", files=None):
    """`more` are further lines of Chart.yaml, and `files` further files by their path in the chart."""
    own = {
        "Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n{more}",
        "values.yaml": values,
        "templates/object.yaml": template,
    }
    return {f"charts/{name}/{path}": text for path, text in (own | (files or {})).items() if text is not None}


def library(body):
    define = {"templates/_it.tpl": f'{{{{ define "it" }}}}\n{body}{{{{ end }}}}\n'}
    return chart(None, name="common", more="type: library\n", files=define)


USES_LIBRARY = "dependencies:\n- {name: common, version: 1.x, repository: 'file://../common'}\n"
