"""Repositories whose root is not committed, in the ways that people lay them out."""

from tests.builders import application, chart, config_map, indented
from tests.command import report

WEB = chart(config_map("web", 'host: {{ required "a host" .Values.host }}'), folder="web")
HOSTS = {f"web/values-{name}.yaml": f"host: {name}\n" for name in ("dev", "prod")}
MAKES_WEB = application('path: web\nhelm:\n  valueFiles:\n    - "values-{{ .Values.env }}.yaml"', name="web")
ROOT_CHART = (
    chart(MAKES_WEB, "env:\n", "apps", files={"values-dev.yaml": "env: dev\n", "values-prod.yaml": "env: prod\n"})
    | WEB
    | HOSTS
)
FOLDERS = {f"{name}/map.yaml": config_map(name) for name in ("dev", "prod")}


def overlay(name, more=""):
    patch = f'[{{"op": "replace", "path": "/spec/source/path", "value": "{name}"}}]'
    text = f"resources: [../../base]\n{more}patches:\n  - target: {{kind: Application}}\n    patch: '{patch}'\n"
    return {f"clusters/{name}/kustomization.yaml": text}


BASE = {"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": application(name="web", path="none")}
OVERLAYS = BASE | overlay("dev") | overlay("prod") | FOLDERS


def extra_objects(*objects):
    return "extraObjects:\n" + "".join(f"  - {indented(one, 4).lstrip()}" for one in objects)


def for_argocd_apps(name, path):
    """`path` is on line 10."""
    spec = application(path=path).partition("spec:\n")[2]
    return f"applications:\n  {name}:\n    namespace: argocd\n{indented(spec, 2)}"


def listed(*flags):
    found = report("--offline", *flags)["applications"]
    return [(one["name"], one["environment"], one["status"]) for one in found if one["kind"] != "Chart"]
