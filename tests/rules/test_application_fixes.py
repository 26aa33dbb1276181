"""What `--fix` writes for a failing Application."""

import pytest

from tests.builders import application, chart, config_map, write_marked
from tests.rules.checking import run

NEEDS_STRINGS = chart(config_map(data="k: x{{ trunc 3 .Values.a }}{{ trunc 3 .Values.b }}"), values="a: x\nb: x")
ANNOTATED = chart(config_map(metadata="annotations: {{ toJson .Values.annotations }}"))


def with_helm(text):
    return application(f"path: chart\nhelm:\n  {text}")


def fixed(folder, files, path, **options):
    write_marked(folder, files)
    assert [found["status"] for found in run(folder, **options)["applications"]] == ["fails"]
    run(folder, "--fix", **options)
    assert [found["status"] for found in run(folder, **options)["applications"]] == ["ok"]
    return (folder / path).read_bytes().decode()


@pytest.mark.real
def test_commas_are_escaped_for_an_old_release(tmp_path):
    files = chart() | {"app.yaml": with_helm("parameters: [{name: a, value: 'x,,z'}]")}
    assert r'value: "x\\,\\,z"' in fixed(tmp_path, files, "app.yaml", release="2.12.3")


def test_an_annotation_of_a_manifest_is_quoted_as_it_was_typed(tmp_path):
    files = {"app.yaml": application("path: m"), "m/a.yaml": config_map(metadata="annotations: {v: 1.10}")}
    assert '{v: "1.10"}' in fixed(tmp_path, files, "m/a.yaml")


def test_a_json_file_that_is_no_manifest_is_excluded(tmp_path):
    files = {"app.yaml": application("path: m"), "m/a.yaml": config_map(), "m/a.json": "[1]", "m/b.json": "{}"}
    assert 'exclude: "{a.json,b.json}"' in fixed(tmp_path, files, "app.yaml", release="2.12.3")


@pytest.mark.real
@pytest.mark.parametrize(
    "files",
    [
        ANNOTATED | {"app.yaml": with_helm("valueFiles: [p.yaml]"), "chart/p.yaml": "annotations:\n  v: 1.10\n"},
        NEEDS_STRINGS | {"app.yaml": with_helm("parameters: [{name: a, value: '1'}]")},
    ],
)
def test_nothing_is_written_that_changes_what_helm_reads(tmp_path, files):
    write_marked(tmp_path, files)
    assert [found["status"] for found in run(tmp_path, "--fix")["applications"]] == ["fails"]
    assert {path: (tmp_path / path).read_text() for path in files} == files
