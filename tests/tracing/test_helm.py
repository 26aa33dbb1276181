"""A field that Helm printed leads to the value, parameter or template line behind it."""

import pytest

from preflight.analysis.tracing.tracer import Tracer
from tests.builders import application, chart, chart_yaml, config_map
from tests.servers.content import tarball
from tests.tracing.support import Repository, place, related, steps

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

TO_YAML = "{{- toYaml .Values.b | nindent 2 }}"
HELPERS = """\
{{- define "name" -}}
{{ printf "%s-%s" .Release.Name .Values.b | trunc 63 }}
{{- end }}
{{- define "other" -}}
k: fixed
{{- end }}
{{- define "pairs" -}}
k: fixed #<
{{- end }}
"""


def repository(folder, values, data, source="", **more):
    files = chart(config_map(data=data), values=values) | {"app.yaml": application(f"path: chart\n{source}")}
    return Repository(folder, files | {path.replace("__", "/") + ".yaml": text for path, text in more.items()})


# In each, `a` is a decoy with the same text as the value that is used.
@pytest.mark.parametrize(
    ("values", "data", "path"),
    [
        ("a: one\nb: one #<", "k: {{ .Values.b }}", "k"),
        ("a: {k: one}\nb:\n  j: one\n  k: one #<", TO_YAML, "k"),
        ("k: one\nb:\n  c: one #<", "{{- with .Values.b }}\nk: {{ .c }}\n{{- end }}", "k"),
        ("b:\n- x: one\n- x: one #<\n- x: one", "k:\n{{- range .Values.b }}\n- {{ .x }}\n{{- end }}", "k/1"),
        ("b:\n  A: 1\n  B: 1 #<", "k:\n{{- range $n, $v := .Values.b }}\n- n: {{ $n }}\n{{- end }}", "k/1/n"),
        ("b:\n  A: 1\n  B: 1 #<", "k:\n{{- range $n, $v := .Values.b }}\n- v: {{ $v }}\n{{- end }}", "k/1/v"),
        ("a: one\nb: one #<", "k: {{ .Values.b | b64enc }}", "k"),
        ("a: one\nb: one #<", 'k: {{ printf "%s.example.com" .Values.b }}', "k"),
        ("a: 1.2+x\nb: 1.2+x #<", 'k: {{ .Values.b | replace "+" "_" | upper }}', "k"),
        ("a: 6\nb: 3 #<", "k: {{ mul .Values.b 2 }}", "k"),
        ("a: one\nb: one #<", "k: {{ .Values.b | sha256sum }}", "k"),
        ("a: one\nb: one #<\nc: '{{ .Values.b }}'", "k: {{ tpl .Values.c . }}", "k"),
        ("b: |\n  j: one\n  k: one #<", "{{- tpl .Values.b . | nindent 2 }}", "k"),
        ("on1: true\nk: true\nb: true #<", "{{- if .Values.on1 }}\nk: {{ .Values.b }}\n{{- end }}", "k"),
        ("a: &a one #<\nb: *a", "k: {{ .Values.b }}", "k"),
        ("a: one\nb: ''", 'k: {{ .Values.b | default "one" }} #<', "k"),
        ("k: one", "j: two\nk: one #<", "k"),
        ("k: #<\n  A: b", "k: {{ toJson .Values.k }}", "k"),
        ("b: 5 #<", "k:\n  min: {{ .Values.b }}\n  max: 3", "k"),
        ("k: x", "k: {{ randAlpha 8 }} #<", "k"),
    ],
)
def test_a_value_is_followed_through_the_template(tmp_path, values, data, path):
    found = repository(tmp_path, values, data)
    assert {place(found.trace(f"data/{path}").location)} == found.marked


@pytest.mark.parametrize(
    ("values", "data", "path"),
    [
        ("a: {k: 1}\nb:\n  k: #<\n    c: 1", TO_YAML, "k"),
        ("k: 1", "k: {{ .Values.k }} #<", "k"),
        ("b: k #<", "{{ .Values.b }}: 1", "k"),
        ("b: |\n  j: 1\n  k: 1 #<", "{{- tpl .Values.b . | nindent 2 }}", "k"),
        ("b:\n- name: A #<\n  value: x", f"k:\n- name: A\n{TO_YAML}", "k/1"),
        ("b:\n  k: #<\n    c: 1", TO_YAML, "k/missing/too"),
    ],
)
def test_a_key_leads_to_where_it_is_spelt(tmp_path, values, data, path):
    found = repository(tmp_path, values, data)
    assert {place(found.trace(f"data/{path}", key=True).location)} == found.marked


def test_a_line_of_a_define_is_told_from_its_like(tmp_path):
    data = 'j:\n  {{- include "other" . | nindent 4 }}\n{{- include "pairs" . | nindent 2 }}'
    found = repository(tmp_path, "{}", data, chart__templates___helpers=HELPERS)
    assert {place(found.trace("data/k").location)} == found.marked


def test_a_name_leads_to_its_value_rather_than_to_the_release(tmp_path):
    files = chart(config_map(name='{{ include "name" . }}'), values="a: Web\nb: Web #<")
    files |= {"chart/templates/_h.tpl": HELPERS.replace(" #<", ""), "app.yaml": application("path: chart")}
    found = Repository(tmp_path, files)
    trace = found.trace("metadata/name")
    assert ({place(trace.location)}, trace.setting) == (found.marked, "b")
    assert related(trace) == {"chart/templates/object.yaml:4": "printed here", "app.yaml:4": "made of this value"}


@pytest.mark.parametrize(
    "options",
    [
        "valueFiles: [prod.yaml]\n  values: |\n    a: one\n    b: one #<",
        "valueFiles: [prod.yaml]\n  valuesObject:\n    b: one #<",
        "values: 'b: one'\n  parameters:\n  - name: a\n    value: one\n  - name: b\n    value: one #<",
    ],
)
def test_the_layer_that_wins_is_blamed(tmp_path, options):
    found = repository(tmp_path, "b: one", "k: {{ .Values.b }}", f"helm:\n  {options}", chart__prod="b: one\n")
    trace = found.trace("data/k")
    assert {place(trace.location)} == found.marked
    assert related(trace)["chart/values.yaml:1"] == "overrides this"
    assert found.trials == 2


def test_the_app_version_and_the_destination_are_found(tmp_path):
    template = config_map(data="k: web:{{ .Chart.AppVersion }}", metadata="namespace: {{ .Release.Namespace }}")
    files = chart(template, more="appVersion: 1.0.0\n") | {"app.yaml": application("path: chart")}
    found = Repository(tmp_path, files)
    assert place(found.trace("data/k").location) == "chart/Chart.yaml:4"
    assert place(found.trace("metadata/namespace").location) == "app.yaml:9"


def test_a_schema_does_not_stop_the_trials(tmp_path):
    files = chart(config_map(data="k: {{ .Values.b }}"), values="k: one\nb: one #<") | {
        "app.yaml": application("path: chart")
    }
    found = Repository(tmp_path, files | {"chart/values.schema.json": '{"properties": {"b": {"enum": ["one"]}}}'})
    assert {place(found.trace("data/k").location)} == found.marked


def test_an_object_is_shown_with_the_value_that_turns_it_on(tmp_path):
    template = "{{- if .Values.b }}\n" + config_map() + "{{- end }}\n"
    found = Repository(tmp_path, chart(template, values="a: true\nb: true") | {"app.yaml": application("path: chart")})
    trace = found.trace("")
    assert place(trace.location) == "chart/templates/object.yaml:3"
    assert related(trace) == {"chart/values.yaml:2": "this value turns it on"}


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("given", "chart/values.yaml:4"),
        ("global", "chart/values.yaml:2"),
        ("default", "app.yaml:12"),
        ("switched", "chart/values.yaml:5"),
    ],
)
def test_a_line_of_a_packaged_chart_is_never_blamed(tmp_path, path, line):
    data = "given: {{ .Values.a }}\nglobal: {{ .Values.global.g }}\ndefault: {{ .Values.b }}\n"
    data += "{{- if .Values.more }}\nswitched: x\n{{- end }}"
    inner = {
        "db/Chart.yaml": chart_yaml("db", "1.0.0"),
        "db/values.yaml": "a: one\nb: one\n",
        "db/templates/map.yaml": config_map(data=data),
    }
    (tmp_path / "chart/charts").mkdir(parents=True)
    (tmp_path / "chart/charts/db-1.0.0.tgz").write_bytes(tarball(inner))
    files = chart("# nothing\n", values="global:\n  g: one\ndb:\n  a: one\n  more: true")
    trace = Repository(tmp_path, files | {"app.yaml": application("path: chart")}).trace(f"data/{path}")
    assert place(trace.location) == line
    assert any(".tgz/templates/map.yaml" in where for where in related(trace))


def test_trials_are_bounded_among_many_equal_values(tmp_path):
    values = "\n".join(f"v{number}: one" for number in range(500))
    found = repository(tmp_path, values, 'k: {{ index .Values (printf "v%d" 499) }} #<')
    assert {place(found.trace("data/k").location)} == found.marked
    assert found.trials <= 4


def test_with_no_prober_the_value_that_the_line_names_is_taken(tmp_path):
    found = repository(tmp_path, "a: one\nb: one #<", "k: {{ .Values.b }}")
    assert {place(Tracer(None).field(*found.find("ConfigMap"), steps("data/k")).location)} == found.marked


def test_of_the_touched_lines_the_one_with_an_effect_is_the_cause(tmp_path):
    data = "{{- if .Values.b }}\nk: x\n{{- end }}\nj: {{ add .Values.a .Values.c }}\ni: y"
    found = repository(tmp_path, "a: 1\nb: true\nc: 1\nd: x", data)

    def cause(path, *touched):
        line = found.tracer.causes(*found.find("ConfigMap"), steps(path), lambda at: place(at) in touched)
        return line and place(line)

    values = [f"chart/values.yaml:{line}" for line in (2, 3, 4)]
    assert [cause(f"data/{key}", *values) for key in "kji"] == [*values[:2], None]
    assert cause("data/i", *values, "chart/templates/object.yaml:10") == "chart/templates/object.yaml:10"
