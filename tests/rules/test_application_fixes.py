"""What `--fix` writes for a failing Application."""

import pytest

from tests.rules.repositories import application, chart, config_map, run, write

pytestmark = pytest.mark.real

NEEDS_STRINGS = chart("a: x\nb: x", config_map(data="k: x{{ trunc 3 .Values.a }}{{ trunc 3 .Values.b }}"))
ANNOTATED = chart(template=config_map(metadata="annotations: {{ toJson .Values.annotations }}"))


def with_helm(text):
    return application(f"path: chart\nhelm:\n  {text}")


def fixed(folder, files, path, **options):
    write(folder, files)
    assert [found["status"] for found in run(folder, **options)["applications"]] == ["fails"]
    run(folder, "--fix", **options)
    assert [found["status"] for found in run(folder, **options)["applications"]] == ["ok"]
    return (folder / path).read_bytes().decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_parameters_that_need_it_become_strings(line_end, tmp_path):
    before = "parameters:\n  - name: a\n    value: '1' # one\n  - {name: c, value: '3'}\n  - {name: b, value: '2'}"
    after = before.replace("one", "one\n    forceString: true").replace("b, ", "b, forceString: true, ")
    files = NEEDS_STRINGS | {"app.yaml": with_helm(before).replace("\n", line_end)}
    assert fixed(tmp_path, files, "app.yaml") == with_helm(after).replace("\n", line_end)


def test_commas_are_escaped_for_an_old_release(tmp_path):
    files = chart() | {"app.yaml": with_helm("parameters: [{name: a, value: 'x,,z'}]")}
    assert r'value: "x\\,\\,z"' in fixed(tmp_path, files, "app.yaml", release="2.12.3")


def test_an_annotation_is_quoted_as_it_was_typed(tmp_path):
    files = ANNOTATED | {"app.yaml": with_helm("valueFiles: [p.yaml]"), "chart/p.yaml": "annotations:\n  v: 1.10\n"}
    assert fixed(tmp_path, files, "chart/p.yaml") == 'annotations:\n  v: "1.10"\n'


def test_a_json_file_that_is_no_manifest_is_excluded(tmp_path):
    files = {"app.yaml": application("path: m"), "m/a.yaml": config_map(), "m/a.json": "[1]", "m/b.json": "{}"}
    assert 'exclude: "{a.json,b.json}"' in fixed(tmp_path, files, "app.yaml", release="2.12.3")


def test_nothing_is_written_that_does_not_cure_the_failure(tmp_path):
    template = config_map(metadata="annotations:\n  port: {{ .Values.annotations.port }}")
    files = chart("annotations:\n  port: 80", template) | {"app.yaml": application("path: chart")}
    write(tmp_path, files)
    run(tmp_path, "--fix")
    assert {path: (tmp_path / path).read_text() for path in files} == files
