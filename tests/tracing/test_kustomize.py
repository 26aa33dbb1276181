"""A field that Kustomize printed leads to the manifest, patch or setting behind it."""

import pytest

from tests.builders import application
from tests.tracing.support import Repository, place, related

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web:1
"""
PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2 #<\n"
IMAGE = "spec/template/spec/containers/0/image"
JSON_PATCH = (
    "patches:\n- target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spec/paused%s\n      value: 2%s"
)


def overlay(folder, settings, options="", **files):
    base = {"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": DEPLOYMENT}
    top = {
        "top/kustomization.yaml": f"resources: [../base]\n{settings}\n",
        "app.yaml": application(f"path: top\n{options}"),
    }
    return Repository(folder, base | top | {f"top/{name}": text for name, text in files.items()})


@pytest.mark.parametrize(
    ("settings", "options", "path"),
    [
        ("commonLabels:\n  team: web #<", "", "spec/selector/matchLabels/team"),
        ("commonLabels:\n  team: pay #<", "", "spec/selector"),
        ("labels:\n- pairs:\n    a: x\n    b: x #<", "", "metadata/labels/b"),
        ("namespace: web #<", "", "metadata/namespace"),
        ("namePrefix: Big- #<", "", "metadata/name"),
        ("images:\n- name: web\n  newTag: '2' #<", "", IMAGE),
        ("replicas:\n- name: web\n  count: 2 #<", "", "spec/replicas"),
        (JSON_PATCH % ("", " #<"), "", "spec/paused"),
        ("namespace: one", "kustomize:\n  namespace: one #<", "metadata/namespace"),
        ("", "kustomize:\n  images:\n  - web=other:2 #<", IMAGE),
        ("", "kustomize:\n  commonAnnotations:\n    a: x #<", "metadata/annotations/a"),
    ],
)
def test_a_setting_is_found(tmp_path, settings, options, path):
    found = overlay(tmp_path, settings, options)
    assert {place(found.trace(path, "Deployment").location)} == found.marked


def test_a_patch_is_shown_with_what_it_overrides(tmp_path):
    found = overlay(tmp_path, "patches:\n- path: patch", patch=PATCH)
    trace = found.trace("spec/replicas", "Deployment")
    assert {place(trace.location)} == found.marked
    assert related(trace) == {"base/web.yaml:6": "overrides this"}


def test_a_key_leads_to_the_path_of_a_json_patch(tmp_path):
    found = overlay(tmp_path, JSON_PATCH % (" #<", ""))
    assert {place(found.trace("spec/paused", "Deployment", key=True).location)} == found.marked


@pytest.mark.parametrize(("path", "line"), [(IMAGE, 17), ("", 2), ("spec/template/spec/missing", 14)])
def test_what_no_overlay_changes_is_the_manifests(tmp_path, path, line):
    found = overlay(tmp_path, "namePrefix: a-\nimages:\n- name: other\n  newTag: '1'")
    assert place(found.trace(path, "Deployment").location) == f"base/web.yaml:{line}"


@pytest.mark.parametrize(
    ("path", "line"),
    [("data/B", "top/kustomization.yaml:6"), ("data/D", "top/env:2"), ("", "top/kustomization.yaml:3")],
)
def test_a_generators_input_is_found(tmp_path, path, line):
    settings = "configMapGenerator:\n- name: settings\n  literals:\n  - A=one\n  - B=one\n  envs: [env]"
    assert place(overlay(tmp_path, settings, env="C=two\nD=two\n").trace(path).location) == line


def test_a_replacement_leads_to_its_source(tmp_path):
    settings = "replacements:\n- source: {kind: Deployment, fieldPath: spec.replicas}\n  targets:\n"
    settings += (
        "  - select: {kind: ConfigMap}\n    fieldPaths: [data.k]\nconfigMapGenerator:\n- name: a\n  literals: [k=x]"
    )
    assert place(overlay(tmp_path, settings).trace("data/k").location) == "base/web.yaml:6"
