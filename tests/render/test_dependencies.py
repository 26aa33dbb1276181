import subprocess

import pytest

from preflight.fetch.network import Network
from tests.builders import RELEASE_PROBE, application, chart, chart_yaml, write
from tests.harness.tools import program
from tests.render.walking import rendered
from tests.servers.content import index, tarball
from tests.servers.registry import push, registry

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
SOURCE = {"path": "chart"}


def needing(repository, version="1.x", more=""):
    extra = f"dependencies:\n- name: db\n  version: '{version}'\n  repository: '{repository}'\n{more}"
    return chart(RELEASE_PROBE, more=extra) | chart(RELEASE_PROBE, folder="db")


def versions(result):
    return [item.string_at("data", "release").rpartition("/")[2] for item in result.objects]


@pytest.fixture
def published(server):
    for version in ("1.0.0", "1.2.0", "2.0.0"):
        files = {"db/Chart.yaml": chart_yaml("db", version), "db/templates/object.yaml": RELEASE_PROBE}
        (server.folder / f"db-{version}.tgz").write_bytes(tarball(files))
    index(server.folder)
    return {"network": Network(allowed_hosts=[server.host])}


def locked(folder, files):
    """The files with the Chart.lock that the real Helm writes."""
    environment = {"HELM_CACHE_HOME": str(folder), "HELM_CONFIG_HOME": str(folder), "HOME": str(folder)}
    command = [str(program("helm")), "dependency", "update", str(write(folder, files) / "chart")]
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return files | {"chart/Chart.lock": (folder / "chart/Chart.lock").read_text()}


def test_from_a_folder_and_not_in_the_checkout(compare, tmp_path):
    result = compare(needing("file://../db", more="  alias: store\n"), SOURCE)
    assert result.objects[0].location().path == "db/templates/object.yaml"
    assert {"chart", "db"} <= result.inputs
    assert sorted(path.name for path in (tmp_path / "repository/chart").iterdir()) == [
        "Chart.yaml",
        "templates",
        "values.yaml",
    ]


def test_one_that_is_present_is_not_fetched(compare, server):
    vendored = chart(RELEASE_PROBE, folder="chart/charts/db", version="1.5.0")
    assert versions(compare(needing(server.url) | vendored, SOURCE))[0] == "1.5.0"
    assert server.log == []


def test_from_a_chart_repository(compare, server, published):
    assert versions(compare(needing(server.url), SOURCE, **published))[0] == "1.2.0"


def test_a_published_chart_with_values_from_git(compare, server, published):
    source = {"repoURL": server.url, "chart": "db", "targetRevision": "<2", "helm": {"valueFiles": ["$v/v.yaml"]}}
    assert versions(compare({"v.yaml": "a: 1"}, [source, {"ref": "v"}], **published)) == ["1.2.0"]


def test_a_chart_in_a_registry(compare, tmp_path, server, published):
    (tmp_path / "registry").mkdir()
    with registry(tmp_path / "registry") as host:
        push(server.folder / "db-1.2.0.tgz", f"oci://{host}/charts")
        source = {"repoURL": f"{host}/charts", "chart": "db", "targetRevision": "1.2.0"}
        settings = {"network": Network(allowed_hosts=[host]), "release": "2.12.3"}
        assert versions(compare({}, source, **settings)) == ["1.2.0"]
        with_scheme = source | {"repoURL": f"oci://{host}/charts"}
        compare({}, with_scheme, "is not a valid chart repository", "oci://", **settings)
        files = {"a.yaml": application(name="a", **with_scheme)}
        files["b.yaml"] = application(name="b", repoURL=f"oci://{host}/charts/db", path=".", targetRevision="1.2.0")
        results = rendered(tmp_path / "later", files, network=settings["network"])
    assert "`chart` is ignored" in results["a"].failure.error
    assert versions(results["b"]) == ["1.2.0"]


def test_the_lock_chooses_the_version(tmp_path, server, published):
    newer = (server.folder / "db-1.2.0.tgz").rename(tmp_path / "db-1.2.0.tgz")
    index(server.folder)
    files = locked(tmp_path / "lock", needing(server.url))
    newer.rename(server.folder / newer.name)
    index(server.folder)
    results = rendered(tmp_path / "repository", files | {"app.yaml": application(name="demo", **SOURCE)}, **published)
    assert versions(results["demo"])[0] == "1.0.0"


def test_a_lock_in_sync(compare, tmp_path):
    more = "  condition: a&b\n  tags: [é]\n  enabled: true\n  alias: x\n  import-values: [{parent: p, child: c}, d]\n"
    compare(locked(tmp_path / "lock", needing("file://../db", ">=1.0.0 <2", more)), SOURCE)


def test_a_stale_lock(compare, tmp_path):
    files = locked(tmp_path / "lock", needing("file://../db")) | needing("file://../db", "2.x")
    compare(files, SOURCE, "the lock file (Chart.lock) is out of sync with the dependencies file", "2.x")


@pytest.mark.parametrize(
    ("repository", "version", "error", "at"),
    [
        ("file://../gone", "1.x", "gone not found", "file://"),
        ("file://../db", "2.x", "can't get a valid version for 1 subchart(s)", "2.x"),
        ("file://../db", "", "invalid version/constraint format", "name: db"),
        ("", "1.x", "charts/db not found", "name: db"),
        ("stable", "1.x", "no repository definition for stable", "stable"),
    ],
)
def test_same_failure(compare, repository, version, error, at):
    compare(needing(repository, version), SOURCE, error, at)


def test_no_folder_outside_the_repository_is_read(tmp_path):
    write(tmp_path, chart(RELEASE_PROBE, folder="db"))
    files = needing("file://../../db") | {"app.yaml": application(name="demo", **SOURCE)}
    assert "not found" in rendered(tmp_path / "repository", files)["demo"].failure.error
