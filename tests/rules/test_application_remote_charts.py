"""A finding about a chart from a chart repository is placed in the user's own files."""

import subprocess

import pytest

from tests.builders import REPO_URL, application, chart, config_map, write_marked
from tests.harness.tools import program
from tests.rules.checking import run
from tests.servers.content import index
from tests.servers.web import WebServer

pytestmark = pytest.mark.real

TEMPLATE = '{{ $old := lookup "v1" "Secret" "a" "b" }}\n' + config_map(
    data="tag: {{ trunc 5 .Values.image.tag }}\ntoken: {{ .Values.token | default (randAlpha 8) }}"
)


@pytest.fixture
def findings(tmp_path, helm_on_path):
    write_marked(tmp_path, chart(TEMPLATE, values="image: {tag: v1}\ntoken: ''"))
    with WebServer(tmp_path / "web") as web:
        subprocess.run([program("helm"), "package", tmp_path / "chart", "-d", tmp_path / "web"], check=True)
        index(tmp_path / "web")

        def of(helm, files):
            text = application(f"chart: chart\nhelm: {helm}\ntargetRevision: 1.0.0").replace(REPO_URL, web.url)
            write_marked(tmp_path / "repository", {"app.yaml": text, **files})
            report = run(tmp_path / "repository", network=("--allow-host", "127.0.0.1"))
            return {found["rule"]: found for found in report["findings"]}

        yield of


def test_only_what_really_varies_is_a_warning(findings):
    found = findings("{releaseName: shop}", {})
    assert {rule: (one["severity"], one["path"], one["line"]) for rule, one in found.items()} == {
        "output-varies": ("warning", "app.yaml", 12),
        "lookup-finds-nothing": ("note", "app.yaml", 12),
    }
    assert "output-varies" not in findings("{values: 'token: x'}", {})


@pytest.mark.parametrize(
    ("path", "rule"), [("env/p.yaml", "value-file-missing"), ("values.yaml", "value-file-is-default")]
)
def test_a_file_of_this_repository_needs_a_ref(path, rule, findings):
    assert f"$values/{path}" in findings(f"{{valueFiles: [{path}]}}", {path: "token: x\n"})[rule]["fix"]


def test_a_failure_is_on_the_value_that_causes_it(findings):
    failure = findings("{values: 'image: web'}", {})["render-fails"]
    assert (failure["path"], failure["line"]) == ("app.yaml", 13)
