"""A change fetches nothing for the Applications that it cannot affect, and misses none that it can."""

import pytest

from preflight.fetch.network import Network
from tests.builders import REPO_URL, Link, application, chart, chart_yaml, config_map, write
from tests.render.walking import walk
from tests.servers.content import index, tarball

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]


def needing(name, repository):
    return f"dependencies: [{{name: {name}, version: 1.0.0, repository: '{repository}'}}]\n"


@pytest.fixture
def checked(tmp_path, server):
    maker = application(name="made", path="leaf", repoURL="{{ .Values.from }}")
    packed = tarball({"maker/Chart.yaml": chart_yaml("maker", "1.0.0"), "maker/templates/a.yaml": maker})
    write(
        server.folder,
        {"maker-1.0.0.tgz": packed, "db-1.0.0.tgz": tarball({"db/Chart.yaml": chart_yaml("db", "1.0.0")})},
    )
    index(server.folder)

    def run(files, changed):
        folder = write(tmp_path / "repository", files | {"leaf/x.yaml": config_map("x")})
        estate = walk(folder, network=Network(allowed_hosts=[server.host])).run(changed={changed})
        return sorted(item.application.name for item in estate.applications.values())

    return run


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("README.md", []),
        ("env/remote.yaml", ["remote"]),
        ("env/gone.yaml", ["user"]),
        ("wrapper/templates/new.yaml", ["wrapper"]),
        ("library/values.yaml", ["user"]),
        ("env/target.yaml", ["linked"]),
    ],
)
def test_only_what_reads_the_change(checked, server, changed, expected):
    remote = {"repoURL": server.url, "chart": "db", "targetRevision": "1.0.0"}
    files = chart(folder="wrapper", more=needing("db", server.url)) | chart(folder="library") | chart(folder="linked")
    files |= chart(folder="user", more=needing("library", "file://../library")) | {
        "env/remote.yaml": "a: 1",
        "env/target.yaml": "a: 1",
        "linked/more.yaml": Link("../env/target.yaml"),
        "remote.yaml": application(
            remote | {"helm": {"valueFiles": ["$v/env/remote.yaml"]}}, {"ref": "v"}, name="remote"
        ),
        "user.yaml": application(
            name="user", path="user", helm={"valueFiles": ["../env/gone.yaml"], "ignoreMissingValueFiles": True}
        ),
        **{f"{name}.yaml": application(name=name, path=name) for name in ("wrapper", "linked")},
    }
    assert checked(files, changed) == expected
    assert bool(server.log) == (expected in (["remote"], ["wrapper"]))


def test_a_published_chart_that_is_told_of_this_repository(checked, server):
    source = {"repoURL": server.url, "chart": "maker", "targetRevision": "1.0.0"}
    files = {"a.yaml": application(name="maker", **source, helm={"valuesObject": {"from": REPO_URL}})}
    assert checked(files, "leaf/x.yaml") == ["made", "maker"]


def test_a_vendored_chart_that_makes_applications(checked):
    packed = tarball(
        {"m/Chart.yaml": chart_yaml("m", "1.0.0"), "m/templates/a.yaml": application(name="made", path="leaf")}
    )
    files = chart() | {"chart/charts/m-1.0.0.tgz": packed, "a.yaml": application(name="maker", path="chart")}
    assert checked(files, "leaf/x.yaml") == ["made", "maker"]
