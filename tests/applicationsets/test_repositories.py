"""ApplicationSets as `preflight check` meets them: in a repository, with charts and settings."""

import json

import pytest

from tests.applicationsets.examples import CLUSTERS
from tests.builders import REPO_URL, application, chart, indented, write_marked
from tests.rules.checking import run

pytestmark = pytest.mark.real

SET = f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: set}}
spec:
  goTemplate: true
  generators:
    - GENERATOR
  template:
    metadata:
      name: NAME
    spec:
      project: default
      destination: {{name: in-cluster}}
      source:
        repoURL: {REPO_URL}
        path: chart
"""


def set_of(name, generator="list: {elements: [{name: a, more: {b: 1, c: 2}}]}", rest=""):
    return SET.replace("GENERATOR", generator).replace("NAME", name) + rest


def places(report, rule=None):
    found = (one for one in report["findings"] if one["severity"] != "note" and rule in (None, one["rule"]))
    return {f"{one['path']}:{one['line']}" for one in found}


def test_a_finding_below_inserted_lines_is_on_the_templates_line(tmp_path):
    rest = indented("helm:\n  values: |\n    more: {{ toYaml .more | nindent 2 }}\n    d: 'x: [ #<", 8)
    marked = write_marked(tmp_path, {"set.yaml": set_of("a", rest=rest), **chart()})
    assert places(run(tmp_path)) == marked


@pytest.mark.parametrize(
    "template",
    [
        set_of("{{ .name | quote }} #<"),
        "{{- range .Values.teams }}\n" + set_of("'{{ .team }}-{{ .name }}' #<") + "{{- end }}\n",
        "{{- range .Values.teams }}\n" + set_of("'{{ .team }}-{{ `{{ .name }}` }}'") + "{{- end }}\n",
        set_of("""'{{ .Release.Name }}-{{ "{{" }} .name }}'"""),
    ],
    ids=["eaten", "eaten-in-a-loop", "escaped-in-a-loop", "escaped"],
)
def test_braces_in_a_chart(tmp_path, template):
    files = {
        "app.yaml": application("path: sets"),
        **chart(template, values="teams: [{team: t}]", folder="sets"),
        **chart(),
    }
    marked = write_marked(tmp_path, files)
    assert places(run(tmp_path), "applicationset-in-chart") == marked


def test_the_settings_supply_clusters_and_samples(tmp_path):
    generator = (
        "matrix: {generators: [clusters: {selector: {matchLabels: {env: dev}}}, plugin: {configMapRef: {name: a}}]}"
    )
    write_marked(tmp_path, {"set.yaml": set_of("'{{ .name }}-{{ .tenant }}'", generator), **chart()})
    assert {one["status"] for one in run(tmp_path)["applications"]} == {"unchecked"}
    settings = 'cluster-secrets = "clusters.json"\n[generator-samples]\n"set/plugin" = [{ tenant = "acme" }]\n'
    write_marked(tmp_path, {".preflight.toml": settings, "clusters.json": json.dumps(CLUSTERS[1])})
    assert [(one["name"], one["status"]) for one in run(tmp_path)["applications"]] == [("dev-acme", "ok")]


def test_braces_without_quotes(tmp_path):
    marked = write_marked(tmp_path, {"set.yaml": set_of("{{ .name }} #<"), **chart()})
    report = run(tmp_path)
    assert places(report) == places(report, "applicationset-fails") == marked
    assert "quotes" in report["findings"][0]["fix"]
