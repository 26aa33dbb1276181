"""Small repositories with a commit, and a change in the work tree."""

from tests.builders import REPO_URL, write
from tests.command import preflight
from tests.servers.content import GitRepository

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: {{ .Release.Name }}
          image: example.com/web:{{ .Values.tag }}
          args: [--mode=fast]
"""
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": "replicas: 2\ntag: v1\nunused: 2\n",
    "chart/templates/deployment.yaml": DEPLOYMENT,
}


class Repository(GitRepository):
    def start(self, *files):
        self.git("remote", "add", "origin", REPO_URL)
        self.base = self.commit({name: text for some in files for name, text in some.items()})
        return self

    def write(self, files):
        write(self.path, files)
        return self

    def replace(self, name, old, new):
        data = (self.path / name).read_bytes()
        assert old.encode() in data
        return self.write({name: data.replace(old.encode(), new.encode(), 1)})

    def run(self, *words):
        return preflight("diff", "--since", "HEAD", "--offline", *words)

    def report(self, format="text"):
        outcome = self.run("--format", format)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def applications(self):
        return {it["name"]: it for it in self.run("--format", "json").json["applications"]}

    def fields(self):
        """By `application Kind/name path`."""
        objects = ((name, item) for name, it in self.applications().items() for item in it["objects"])
        return {f"{name} {it['kind']}/{it['name']} {one['path']}": one for name, it in objects for one in it["fields"]}

    def causes(self):
        """`path:line` or None, by the Application and the last step of the field's path."""
        fields = self.fields().items()
        return {f"{name.split()[0]} {name.split()[-1].split('.')[-1]}": place(it["cause"]) for name, it in fields}


def place(cause):
    return cause and f"{cause['path']}:{cause['line']}{' removed' * cause.get('removed', False)}"
