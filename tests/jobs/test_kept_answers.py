"""What a second check takes from the cache, and what it must not."""

import os

import pytest

from preflight import api
from preflight.jobs.check.applications import Judge
from preflight.render.tools import Tools
from tests.builders import REPO_URL, Link, application, chart, config_map, write
from tests.harness.tools import program
from tests.servers.content import GitRepository

FILES = {
    **{f"apps/{name}.yaml": application(name=name, path=name) for name in "ab"},
    **{f"{name}/x.yaml": config_map(name) for name in "ab"},
    "a/y.yaml": config_map("a"),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Checks the repository, and tells on which Applications the rules ran."""
    judged, judge = [], Judge._judge
    monkeypatch.setattr(
        Judge, "_judge", lambda self, one, *rest: judged.append(one.key.name) or judge(self, one, *rest)
    )
    write(tmp_path / "repository", FILES)

    def once(**options):
        judged.clear()
        result = api.check(
            tmp_path / "repository", **{"repo_urls": REPO_URL, "offline": True, "stage": "render"} | options
        )
        return result, "".join(sorted(judged))

    return once


def test_fresh_copies_of_the_same_files_give_the_same_report_with_no_work(run, tmp_path):
    first, judged = run()
    write(tmp_path / "repository", FILES)
    second, judged_again = run()
    assert (judged, judged_again, len(first.findings)) == ("ab", "", 1)
    assert api.report(second, "sarif") == api.report(first, "sarif")


@pytest.mark.parametrize(
    ("change", "judged"),
    [
        ({"README.md": "new"}, ""),
        ({"b/x.yaml": config_map("y")}, "b"),
        ({"b/deeper/new.yaml": config_map("y")}, "b"),
        ({"apps/a.yaml": "# moves every line\n" + FILES["apps/a.yaml"]}, "a"),
        ({"link": Link("/")}, "ab"),
        ({".preflight.toml": 'argocd = "3.1.9"'}, "ab"),
        ({".preflight.toml": '[severity]\nobject-repeated = "off"'}, "ab"),
    ],
)
def test_an_edit_costs_what_it_touches(run, tmp_path, change, judged):
    run()
    write(tmp_path / "repository", change)
    assert run()[1] == judged


def test_a_source_that_cannot_be_had_is_judged_again_only_when_the_application_changes(run, tmp_path):
    def declare(**more):
        remote = application(
            name="a", chart="web", repoURL="https://charts.example.com", targetRevision="1.0.0", **more
        )
        write(tmp_path / "repository", {"apps/a.yaml": remote})
        result, judged = run()
        return judged, [finding.rule for finding in result.findings]

    assert [declare(), declare()] == [("ab", []), ("", [])]
    assert declare(hlem={}) == ("a", ["application-field-unknown"])


def test_a_branch_that_moved(run, tmp_path, web):
    other = GitRepository(web.folder / "other.git")
    other.commit({"d/x.yaml": config_map("x")})
    write(tmp_path / "repository", {"apps/a.yaml": application(name="a", path="d", repoURL=f"{web.url}/other.git")})
    online = {"offline": False, "allowed_hosts": (web.host,)}
    assert [run(**online)[1], run(**online)[1]] == ["ab", ""]
    other.commit({"d/y.yaml": config_map("y")})
    assert run(**online)[0].applications[0].objects == 2


@pytest.mark.real
def test_a_helm_that_was_installed_meanwhile(run, tmp_path, monkeypatch):
    write(tmp_path / "repository", chart() | {"apps/a.yaml": application(name="a", path="chart")})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run()[0].applications[0].status == "unchecked"
    monkeypatch.setenv("PATH", str(program("helm").parent), prepend=os.pathsep)
    assert run()[0].applications[0].status == "ok"


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
@pytest.mark.parametrize(("level", "runs"), [("warning", 2), ("off", 1)])
def test_a_rule_that_is_off_renders_nothing(run, tmp_path, monkeypatch, level, runs):
    commands, start = [], Tools.run
    monkeypatch.setattr(Tools, "run", lambda self, words, *rest: commands.append(words[1]) or start(self, words, *rest))
    files = chart() | {"chart/templates/object.yaml": config_map("a", {"key": "{{ randAlphaNum 9 }}"})}
    files |= {
        "apps/a.yaml": application(name="a", path="chart"),
        ".preflight.toml": f'[severity]\noutput-varies = "{level}"',
    }
    write(tmp_path / "repository", files)
    run()
    assert commands.count("template") == runs
