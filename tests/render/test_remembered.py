"""A second check of an unchanged repository is answered from the cache, and no other is."""

import os

import pytest
from preflight.jobs.check.stored_results import store_result

from preflight.jobs.check import inspect
from preflight.jobs.check.run import check
from preflight.settings.options import Options
from tests.harness.cases import REPO_URL
from tests.harness.tools import program
from tests.render.estates import Link, application, chart, config_map, write
from tests.servers.content import GitRepository

FILES = {
    "app.yaml": application("demo", path="d"),
    "d/x.yaml": config_map("x"),
    "d/values.yaml": "# apiVersion: é\n# kind:\n# metadata:\na: 1\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Checks the repository, and tells whether that took any work."""
    inspections, real = [], inspect.Inspection
    monkeypatch.setattr(inspect, "Inspection", lambda *given: inspections.append(given) or real(*given))
    write(tmp_path / "repository", FILES)

    def once(**options):
        inspections.clear()
        result = check([str(tmp_path / "repository")], Options(**{"repo_urls": (REPO_URL,), "offline": True} | options))
        return result, bool(inspections)

    return once


def test_the_same_result_with_its_edits(run, tmp_path):
    (first, worked), (second, worked_again) = run(), run()
    assert (worked, worked_again) == (True, False)
    assert store_result(second) == store_result(first)
    assert second.findings[0].edits[0].file.local == tmp_path / "repository/app.yaml"


def test_fresh_copies_of_the_same_files_count_as_unchanged(run, tmp_path):
    run()
    write(tmp_path / "repository", FILES)
    assert not run()[1]


@pytest.mark.parametrize(
    "change",
    [{"d/x.yaml": config_map("y")}, {"d/new.yaml": ""}, {"link": Link("/")}, {".preflight.toml": 'argocd = "3.1.9"'}],
)
def test_any_change_of_a_file(run, tmp_path, change):
    run()
    write(tmp_path / "repository", change)
    assert run()[1]


def test_other_options(run):
    run()
    assert run(kube_version="1.31.0")[1]


def test_a_branch_that_moved(run, tmp_path, server):
    other = GitRepository(server.folder / "other.git")
    other.commit({"d/x.yaml": config_map("x")})
    write(tmp_path / "repository", {"app.yaml": application("demo", path="d", repoURL=f"{server.url}/other.git")})
    online = {"offline": False, "allowed_hosts": (server.host,)}
    assert [run(**online)[1], run(**online)[1]] == [True, False]
    other.commit({"d/y.yaml": config_map("y")})
    assert run(**online)[0].applications[0].objects == 2


@pytest.mark.real
def test_a_helm_that_was_installed_meanwhile(run, tmp_path, monkeypatch):
    write(tmp_path / "repository", chart() | {"app.yaml": application("demo", path="chart")})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run()[0].applications[0].status == "unchecked"
    monkeypatch.setenv("PATH", str(program("helm").parent), prepend=os.pathsep)
    assert run()[0].applications[0].status == "ok"


@pytest.mark.real
def test_a_time_out_is_not_remembered(run, tmp_path):
    endless = "local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(99)"
    write(tmp_path / "repository", {"d/a.jsonnet": endless})
    assert [run(timeout=0.3)[1], run(timeout=0.3)[1]] == [True, True]


def test_a_link_to_an_ignored_file_leaves_no_stale_verdict(run, tmp_path, monkeypatch):
    repository = GitRepository(tmp_path / "repository")
    write(
        repository.path, {".gitignore": "local.txt\n", "local.txt": config_map("y"), "d/y.yaml": Link("../local.txt")}
    )
    repository.commit({})
    run()
    write(repository.path, {"local.txt": "kind: [\n"})
    again = store_result(run()[0])
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path / "empty"))
    fresh, worked = run()
    assert worked
    assert again == store_result(fresh)
