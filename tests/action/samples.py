"""Small repositories, and changes to them."""

from tests.servers.content import chart_yaml

URL = "https://git.example.com/team/deploy.git"
TWO_MARKERS = "replicas: 1\nscaler:\n  apiVersion: keda.sh/v1alpha1\n  kind: ScaledObject\n"
THIRD_MARKER = "# metadata: {}\n"
BROKEN = TWO_MARKERS + THIRD_MARKER
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  replicas: {{ required "set replicas" .Values.replicas | quote }}
"""


def chart(folder, values=TWO_MARKERS):
    return {
        f"{folder}/Chart.yaml": chart_yaml(folder.rpartition("/")[2], "1.0.0"),
        f"{folder}/values.yaml": values,
        f"{folder}/templates/settings.yaml": TEMPLATE,
    }


def application(name, path, source="", url=URL, revision="HEAD"):
    return f"""\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {name}
  namespace: argocd
spec:
  project: default
  destination: {{server: "https://kubernetes.default.svc", namespace: {name}}}
  source:
    repoURL: {url}
    targetRevision: {revision}
    path: {path}
    {source}
"""
