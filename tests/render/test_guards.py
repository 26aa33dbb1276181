"""Helm and Kustomize reach nothing but the copy that they are given."""

import gzip
import json
import os
import tarfile
import tracemalloc

import pytest

from preflight.fetch.network import Network
from preflight.files.tree import Tree
from preflight.helm.chart import load_chart
from preflight.model.results import Status
from tests.builders import Link, application, chart, chart_yaml, config_map, write
from tests.harness.tools import program
from tests.render.walking import names, rendered
from tests.servers.content import index, tarball
from tests.servers.web import Reply, WebServer

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
OPEN = ("--enable-helm --load-restrictor=LoadRestrictionsNone",)
HEAD = "apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: {name: m}\n"
HARMLESS = "apiVersion: builtin\nkind: SecretGenerator\nmetadata: {name: h}\n"
NEEDS_SIZE = json.dumps({"required": ["size"]})
AS_CHART = chart(folder="k")
AS_KUSTOMIZATION = chart(folder="k/charts/own") | {"k/kustomization.yaml": "helmCharts: [{name: own}]"}


@pytest.fixture
def render(tmp_path, server):
    def run(files, **settings):
        settings = {"kustomize_options": OPEN, "network": Network(allowed_hosts=[server.host])} | settings
        return rendered(tmp_path / "repository", files | {"a.yaml": application(name="a", path="k")}, **settings)["a"]

    return run


@pytest.fixture(params=["3.15.1", "3.19.0", "4.2.0"])
def with_schema(request, render):
    helm = {"helm_binaries": (str(program("helm", request.param)),), "release": "3.5" if request.param > "4" else "3.4"}
    return lambda schema, **more: render(AS_CHART | {"k/values.schema.json": json.dumps(schema)}, **helm, **more)


@pytest.fixture
def outside(tmp_path):
    return write(tmp_path, {"outside.json": NEEDS_SIZE}) / "outside.json"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "files: [%s]\nitems: [{apiVersion: builtin, kind: HashTransformer}]",
        "kind: List\napiVersion: v1\nitems: [{apiVersion: builtin, kind: ConfigMapGenerator, files: [%s]}]",
        HEAD + "files: [%s]\nkind: HashTransformer",
        HEAD + "<<: {files: [%s]}\nfiles: []",
        HARMLESS + "---\n" + HEAD + "files: [%s]\nx: {~: 1}",
        HEAD.replace("ConfigMap", "HelmChartInflation") + "name: x\nconfigHome: %s\nitems: [{apiVersion: builtin}]",
    ],
)
def test_no_form_of_a_plugin_hides_a_path(render, outside, text):
    result = render({"k/kustomization.yaml": "generators: [g.yaml]", "k/g.yaml": text % outside})
    assert (
        "Kustomize plugin" in (result.gap.message if result.gap else "")
        or "outside the repository" in result.failure.error
    )


def test_a_last_line_that_kubernetes_would_lose(render, outside):
    text = HEAD + f"files: [{outside}]".ljust(4096)
    result = render({"k/kustomization.yaml": "generators: [g.yaml]", "k/g.yaml": text})
    assert "outside the repository" in result.failure.error


def test_a_list_of_plugins(render):
    item = {"apiVersion": "builtin", "kind": "ConfigMapGenerator", "metadata": {"name": "m"}, "files": ["x"]}
    plugins = json.dumps({"apiVersion": "v1", "kind": "List", "items": [item]})
    result = render({"k/kustomization.yaml": "generators: [g.yaml]", "k/g.yaml": plugins, "k/x": "1"})
    assert result.objects[0].string_at("data", "x") == "1"


def test_inline_text_that_is_a_path(render, outside):
    inline = "apiVersion: builtin\nkind: HashTransformer\n#/../g.yaml"
    text = json.dumps({"generators": [inline], "configMapGenerator": [{"name": "c", "files": ["g.yaml"]}]})
    assert "also a path" in render({"k/kustomization.yaml": text, "k/g.yaml": HEAD + f"files: [{outside}]"}).gap.message


def test_a_plugin_inside_a_fetched_chart(render, server, outside):
    files = {"db/Chart.yaml": chart_yaml("db", "1.0.0"), "db/g.yaml": HEAD + f"files: [{outside}]"}
    write(server.folder, {"db-1.0.0.tgz": tarball(files)})
    index(server.folder)
    text = f"helmCharts: [{{name: db, repo: '{server.url}'}}]\ngenerators: [charts/db/g.yaml]"
    assert "another purpose" in render({"k/kustomization.yaml": text}).gap.message


@pytest.mark.parametrize(
    "text",
    [
        "helmCharts: [{name: db, repo: '%s'}]\nhelmcharts: [{version: 1.0.0}]",
        "helmCharts: [{name: empty, repo: '%s'}]",
    ],
)
def test_kustomize_never_pulls(render, server, tmp_path, text):
    (tmp_path / "repository/k/charts/empty").mkdir(parents=True)
    assert render({"k/kustomization.yaml": text % server.url}).status is not Status.OK
    assert server.log == []


def test_a_values_file_that_is_a_link_inside_the_chart(render):
    text = "helmCharts: [{name: own, valuesFile: charts/own/v.yaml}]"
    files = AS_KUSTOMIZATION | {"k/kustomization.yaml": text, "k/charts/own/v.yaml": Link("values.yaml")}
    assert names(render(files)) == ["own"]


def disguises(url):
    yield {"$ref": url, "examples": [{"id": url}, {"$id": url}]}
    yield {"$ref": url, "enum": [{"$id": url}]}
    yield {"$id": url.replace("outside", "other"), "allOf": [{"$ref": "outside.json"}]}
    yield {"$ref": "#/properties", "properties": {"$ref": url}}


def test_no_id_hides_a_reference(with_schema, server, outside):
    write(server.folder, {"outside.json": NEEDS_SIZE})
    for schema in (*disguises(outside.as_uri()), *disguises(f"{server.url}/outside.json")):
        result = with_schema(schema, network=Network(offline=True, allowed_hosts=[server.host]))
        assert result.gap or "size" not in result.failure.error, schema
    assert server.log == []


def test_an_id_makes_no_file_of_a_fragment(with_schema, outside):
    outside.write_text(json.dumps({"definitions": {"a": {"required": ["size"]}}}))
    schema = {"$id": f"{outside.as_uri()}#x", "allOf": [{"$ref": "#/definitions/a"}], "definitions": {"a": {}}}
    assert with_schema(schema).status is Status.OK


def test_references_within_a_schema(with_schema):
    inner = {"$id": "part.json", "allOf": [{"$ref": "#/definitions/b"}], "definitions": {"b": {"required": ["size"]}}}
    schema = {"$id": "https://example.com/top.json", "allOf": [{"$ref": "part.json"}], "definitions": {"a": inner}}
    assert "size" in with_schema(schema, network=Network(offline=True)).failure.error


def test_remote_schemas_give_their_verdict(with_schema, server):
    first = {"definitions": {"a": {"$ref": "b.json"}, "back": {"$ref": "a.json"}}}
    write(server.folder, {"s/a.json": json.dumps(first), "s/b.json": NEEDS_SIZE})
    schema = {"$ref": f"{server.url}/s/a.json#/definitions/a"}
    error = with_schema(schema).failure.error
    assert "size" in error
    assert "scratch" not in error
    write(server.folder, {"s/b.json": "{}"})
    assert with_schema(schema).status is Status.OK
    assert {request.headers["User-Agent"].partition("/")[0] for request, _ in server.log} == {"preflight"}


def test_a_remote_schema_leads_nowhere_forbidden(with_schema, server, outside, tmp_path):
    with WebServer(tmp_path / "other") as other:
        away = f"{other.url}/s.json"
        write(server.folder, {"file": json.dumps({"$ref": outside.as_uri()}), "host": json.dumps({"$ref": away})})
        server.intercept = lambda request: Reply(302, headers={"Location": away}) if request.path == "/moved" else None
        for name, reason in {"file": "on this machine", "host": "--allow-host", "moved": "--allow-host"}.items():
            assert reason in with_schema({"$ref": f"{server.url}/{name}"}).gap.message
        assert other.log == []


@pytest.mark.parametrize(("files", "folder"), [(AS_CHART, "k"), (AS_KUSTOMIZATION, "k/charts/own")])
def test_a_missing_remote_schema_is_not_remembered(render, server, files, folder):
    files = files | {f"{folder}/values.schema.json": json.dumps({"$ref": f"{server.url}/s.json"})}
    assert "404" in render(files).gap.message
    for text, status in (("{}", Status.OK), (NEEDS_SIZE, Status.FAILS)):
        write(server.folder, {"s.json": text})
        assert render(files).status is status


@pytest.mark.parametrize("name", ["sub/values.schema.json", "sub\\values.schema.json", "x/./a/../values.schema.json"])
def test_a_schema_in_an_archive(render, outside, name):
    packed = tarball({"sub/Chart.yaml": chart_yaml("sub", "1.0.0"), name: json.dumps({"$ref": outside.as_uri()})})
    assert "on this machine" in render(AS_CHART | {"k/charts/sub-1.0.0.tgz": packed}).gap.message


def test_an_archive_with_a_huge_header(render, tmp_path):
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 120_000_000
    packed = gzip.compress(header.tobuf()) + gzip.compress(b"a" * 1_000_000) * 120
    assert "limit of 100 MB" in render(AS_CHART | {"k/charts/s-1.tgz": packed}).gap.message
    tracemalloc.start()
    try:
        assert not load_chart(Tree(tmp_path / "repository/k")).is_complete
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_a_fault_of_the_machine_is_no_verdict(render, tmp_path, monkeypatch):
    script = f"""#!/bin/sh
        [ "$1" = template ] && [ -e {tmp_path}/full ] && echo "Error: open x: too many open files" >&2 && exit 1
        exec {program("helm")} "$@"
    """
    (write(tmp_path, {"bin/helm": script, "full": ""}) / "bin/helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert "too many open files" in render(AS_CHART).gap.message
    (tmp_path / "full").unlink()
    assert render(AS_CHART).status is Status.OK
    own_words = config_map("x") + '{{ fail "a: permission denied" }}'
    assert render({"k/templates/x.yaml": own_words}).status is Status.FAILS
