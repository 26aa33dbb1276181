"""The one repository from which all generated Applications are rendered."""

from __future__ import annotations

from pathlib import Path

from tests.harness.helm import write_files

# Some values break this template, its YAML, or the tracking of its object.
_TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
  labels:
    tier: {{ .Values.tier }}
  annotations:
    port: {{ .Values.port }}
data:
  tag: {{ .Values.image.tag | quote }}
  values: {{ toJson .Values | quote }}
  namespace: {{ .Release.Namespace | quote }}
  cluster: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "a.io/v1" }}
{{ with .Values.extra }}
---
{{ . }}
{{ end }}
"""
_DEFAULTS = "tier: web\nport: http\nimage:\n  name: nginx\n  tag: stable\nhosts: [a, b]\nreplicas: 1\nempty: null\n"
_SCHEMA = '{"properties": {"replicas": {"type": "integer"}, "hosts": {"type": "array"}}, "required": ["replicas"]}'
_MARKERS = "# apiVersion: v1\n# kind: Secret\n# metadata:\n"
_JSONNET = 'function(name="none") {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "n"}, data: {a: [name]}}\n'


def _object(name: str, kind: str = "ConfigMap", metadata: str = "") -> str:
    return f"apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{metadata}"


def _chart(folder: str, more: str = "") -> dict[str, str]:
    return {
        f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {folder.rpartition('/')[2]}\nversion: 1.0.0\n{more}",
        f"{folder}/values.yaml": _DEFAULTS,
        f"{folder}/templates/map.yaml": _TEMPLATE,
        f"{folder}/prod.yaml": "image:\n  tag: prod\nhosts: [prod]\nsub:\n  tier: below\n",
        f"{folder}/envs/a.yaml": "image:\n  tag: a\nreplicas: 2\n",
        f"{folder}/envs/b.yaml": "image:\n  tag: b\n  name: null\n",
        f"{folder}/envs/eu/c.yaml": "image:\n  tag: c\nglobal:\n  zone: eu\n",
    }


FILES = {
    **_chart("charts/web"),
    "charts/web/crds/crd.yaml": _object("a", "CustomResourceDefinition").replace("v1", "apiextensions.k8s.io/v1"),
    "charts/web/templates/test.yaml": _object("test", "Pod", "  annotations:\n    helm.sh/hook: test\n"),
    **_chart("charts/strict", "kubeVersion: '>=1.28.0'\n"),
    "charts/strict/values.schema.json": _SCHEMA,
    **_chart("charts/parent", "dependencies:\n- name: sub\n  version: 1.0.0\n  condition: sub.enabled\n"),
    **_chart("charts/parent/charts/sub"),
    **_chart("charts/overridden"),
    "charts/overridden/.argocd-source.yaml": "helm:\n  parameters:\n  - name: image.tag\n    value: '007'\n",
    "charts/overridden/.argocd-source-shop.yaml": "helm: {valueFiles: [prod.yaml], valuesObject: {replicas: null}}\n",
    **_chart("charts/both"),
    "charts/both/kustomization.yaml": "configMapGenerator:\n- name: both\n  literals: [a=b]\n",
    "values/common.yaml": "image:\n  tag: common\nreplicas: 3\n" + _MARKERS,
    "values/shop.yaml": "\ufeffimage:\r\n  tag: café\r\n",
    "values/numbers.yaml": "image:\n  tag: 1.10\nreplicas: 1234567\nport: 8080\n",
    "values/nulls.yaml": "hosts: null\nsub:\n  hosts: null\n  enabled: true\n",
    "values/two.yaml": "tier: first\n---\ntier: second\n",
    "values/empty.yaml": "",
    "values/a,b.yaml": "tier: comma\n",
    "values/[x].yaml": "tier: brackets\n",
    "values/.hidden.yaml": "tier: hidden\n",
    "values/broken/syntax.yaml": "image: [\n",
    "values/note.txt": "some, text\n",
    "plain/a.yaml": _object("a"),
    "plain/b.yml": _object("b") + "---\n" + _object("c"),
    "plain/c.json": '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "json"}}',
    "plain/é.yaml": _object("accent"),
    "plain/UPPER.YAML": _object("upper"),
    "plain/.dot.yaml": _object("dot"),
    "plain/notes.yaml": "just: notes\n",
    "plain/sub/d.yaml": _object("d"),
    "plain/sub/values.yaml": "a: b\n" + _MARKERS,
    "plain/sub/deep/e.yaml": _object("e"),
    "mixed/a.yaml": _object("a"),
    "mixed/values.yaml": "a: b\n" + _MARKERS,
    "mixed/skipped.yaml": "# +argocd:skip-file-rendering\n" + _object("skipped"),
    "mixed/sub/package.json": '{"name": "x"}',
    "mixed/sub/label.yaml": _object("label", metadata="  labels:\n    a: 1\n"),
    "mixed/sub/annotation.yaml": _object("annotation", metadata="  annotations:\n    a: 1\n"),
    "jsonnet/main.jsonnet": _JSONNET,
    "jsonnet/sub/ext.jsonnet": '[(import "lib.libsonnet") + {data: {a: std.extVar("name")}}]\n',
    "lib/lib.libsonnet": '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "lib"}}\n',
    "kustomize/base/kustomization.yaml": "resources: [web.yaml]\n",
    "kustomize/base/web.yaml": _object("web", "Deployment").replace("v1", "apps/v1")
    + "spec:\n  template:\n    spec:\n      containers:\n      - name: web\n        image: nginx:1\n",
    "kustomize/overlay/kustomization.yml": "resources: [../base]\nnamePrefix: over-\nlabels:\n- pairs: {team: a}\n",
    "kustomize/part/kustomization.yaml": "kind: Component\nnameSuffix: -p\n",
    "kustomize/broken/kustomization.yaml": "resources: [missing.yaml]\n",
}
LINKS = {
    "plain/link.yaml": "../mixed/a.yaml",
    "plain/dangling.yaml": "nowhere.yaml",
    "values/link.yaml": "common.yaml",
    "linked": "plain",
    "charts/linked": "web",
}


def write_repository(folder: Path) -> Path:
    write_files(folder, {name: text.encode() for name, text in FILES.items()})
    for name, target in LINKS.items():
        (folder / name).symlink_to(target)
    return folder
