"""Findings that depend on what a template printed."""

import json

import pytest

from tests.builders import application, chart, config_map, write_marked
from tests.rules.checking import places, run

pytestmark = pytest.mark.real

APP = {"app.yaml": application("path: chart")}
LOOP = "{{- range .Values.items }}\n---\n" + config_map("{{ .name }}", "a: b\nk: {{ .text }} #<\nj: c") + "{{- end }}\n"
SECRET = config_map(data="user: {{ .Values.a }}\nkey: {{ .Values.b }} #<").replace("ConfigMap", "Secret")


@pytest.mark.parametrize("release", ["3.4.3", "3.5.0"])
@pytest.mark.parametrize(
    ("values", "template", "printed"),
    [
        ("a: x", "{{/* two\nlines */}}\n{{- $a := 1 }}\n" + config_map(data="a: b\n c: {{ .Values.a }} #<"), "   c: x"),
        ("items: [{name: a, text: b}, {name: b, text: 'b: c'}]", LOOP, "  k: b: c"),
        ("a: {b: 1, c: 2}", config_map(data="j: x\nk: {{ toYaml .Values.a }} #<"), "  k: b: 1"),
        ("a: {b: 1}", config_map(data="k: x\n{{- toYaml .Values.a | nindent 3 }} #<\nj: y"), "   b: 1"),
        ("a: [x]", config_map(metadata="annotations:\n  a: {{ .Values.a }} #<"), "    a: [x]"),
    ],
)
def test_invalid_yaml_is_on_the_line_that_printed_it(tmp_path, values, template, printed, release):
    marked = write_marked(tmp_path, chart(template, values=values) | APP)
    [finding] = run(tmp_path, release=release)["findings"]
    assert places(finding) == marked
    assert f"> | {printed}" in finding["notes"][0].split("\n")


def test_invalid_yaml_in_a_subchart_with_windows_line_ends(tmp_path):
    files = chart() | chart(config_map(data="a: b\nk: c: d").replace("\n", "\r\n"), folder="chart/charts/db")
    write_marked(tmp_path, files | APP)
    assert [places(found) for found in run(tmp_path)["findings"]] == [{"chart/charts/db/templates/object.yaml:7"}]


def test_the_printed_lines_hold_no_value_of_a_secret(tmp_path):
    marked = write_marked(tmp_path, chart(SECRET, values='a: alpha\nb: "beta\\ngamma: delta: omega"') | APP)
    report = run(tmp_path)
    [finding] = report["findings"]
    assert places(finding) == marked
    assert "  |   key: ***\n> | ***" in finding["notes"][0]
    assert [word for word in ("alpha", "beta", "gamma", "delta", "omega") if word in json.dumps(report)] == []


@pytest.mark.parametrize("is_inline", [False, True])
@pytest.mark.parametrize(
    ("template", "is_reported"),
    [
        (config_map(data='k: "{{ .Values.chatId | int64 }}"'), False),
        (config_map(data="k: {{ .Values.chatId | int64 | toString | b64enc }}").replace("ConfigMap", "Secret"), False),
        (config_map(data='k: "{{ .Values.chatId }}"'), True),
        (config_map(data='k: "{{ .Values.chatId | int64 }}"\nj: "{{ .Values.chatId }}"'), True),
    ],
)
def test_a_number_that_is_printed_as_typed_is_not_reported(tmp_path, template, is_reported, is_inline):
    values = "chatId: 210408407"
    inline = {"app.yaml": application(f"path: chart\nhelm:\n  values: |\n    {values}")}
    write_marked(
        tmp_path, chart(template, values="chatId: ''") | inline if is_inline else chart(template, values=values) | APP
    )
    assert [found["rule"] for found in run(tmp_path)["findings"]] == ["number-changes"] * is_reported
