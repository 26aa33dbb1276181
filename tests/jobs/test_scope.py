"""Folders below the top of a repository, and repositories whose top nothing marks."""

import subprocess

import pytest

from tests.builders import CONFIG_MAP, MARKED, REPO_URL, application, chart, write
from tests.command import found, preflight, report

FILES = {
    "apps/one.yaml": application("path: one", name="one"),
    "apps/two.yaml": application("path: two", name="two"),
    "one/values.yaml": MARKED,
    "two/map.yaml": CONFIG_MAP,
}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def git(*words):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words], check=True, capture_output=True
    )


def names(*words):
    return [app["name"] for app in report(*words)["applications"]]


def test_a_folder_has_the_applications_that_are_written_in_it_or_read_it(tmp_path):
    git("init", write(tmp_path, FILES))
    assert (names("apps"), names("one"), names("two")) == (["one", "two"], ["one"], ["two"])
    assert found("one") == ["error values-read-as-manifest values.yaml:5"]


def test_a_change_in_a_folder_fails_for_an_application_outside_it(tmp_path):
    for words in (["init", write(tmp_path, FILES)], ["add", "."], ["commit", "-m", "Add"]):
        git(*words)
    write(tmp_path, {"two/prod.yaml": MARKED})
    assert found("two", "--since", "HEAD") == ["error values-read-as-manifest prod.yaml:5"]
    assert found("one", "--since", "HEAD") == []


@pytest.mark.parametrize("is_in_git", [False, True])
def test_a_copy_of_another_repository_is_known_by_its_paths(tmp_path, is_in_git):
    write(tmp_path / "copy", FILES)
    if is_in_git:
        git("init")
    flags = ["--repo-url", REPO_URL]
    assert found("copy", *flags) == ["error values-read-as-manifest one/values.yaml:5"]
    assert preflight("render", "copy/apps/two.yaml", *flags).code == 0
    assert preflight("bisect", "copy/one/values.yaml", "--app", "copy/apps/one.yaml", *flags).code == 1


def test_a_wrong_path_in_the_checkouts_own_repository_still_fails(tmp_path):
    write(tmp_path / "copy", FILES)
    git("init")
    git("remote", "add", "origin", REPO_URL)
    assert {app["status"] for app in report("copy", "--repo-url", REPO_URL)["applications"]} == {"fails"}


def test_workflows_in_a_chart_that_nothing_renders_are_said_to_be_unchecked(tmp_path):
    workflow = "apiVersion: argoproj.io/v1alpha1\nkind: WorkflowTemplate\nmetadata:\n  name: {{ .Release.Name }}\n"
    library = {"chart/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\ntype: library\n"}
    *_, notice = report(write(tmp_path, chart(workflow) | library))["notices"]
    assert "unchecked: chart/templates/object.yaml" in notice
