"""Closed streams, no home, and a checkout that git refuses or holds only in part."""

import os
import pwd
import subprocess
import sys

import pytest

from preflight.fetch.charts.credentials import Access, registry_login, repository_access
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.model.errors import PreflightError
from preflight.system import cache, processes
from tests.builders import CONFIG_MAP, REPO_URL, application
from tests.command import preflight
from tests.servers.content import GitRepository


@pytest.mark.parametrize(
    ("words", "code", "complaint"),
    [
        ('check "$1" >&-', 2, "cannot write to standard output: it is closed"),
        ('check "$1" >/dev/full', 2, "cannot write to standard output: No space left on device"),
        ("--help >/dev/full", 2, "cannot write to standard output: No space left on device"),
        ("check - <&-", 2, "-: Bad file descriptor"),
        ('check --verbose "$1" <&- 2>&-', 0, ""),
        ('check "$1".absent 2>/dev/full', 2, ""),
        ('check "$1" >&- 2>&-', 2, ""),
    ],
)
def test_a_stream_that_is_closed_or_full(words, code, complaint, tmp_path):
    (tmp_path / "values.yaml").write_text("a: 1\n")
    command = ["sh", "-c", f'"$0" -m preflight {words}', sys.executable, tmp_path / "values.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, complaint and f"preflight: {complaint}\n")


def test_a_user_with_no_home_gets_a_cache_for_the_run_and_no_logins(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("HOME", "XDG_", "HELM_", "DOCKER_", "PREFLIGHT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    cache.write_blob("kind", "name", b"data")
    assert cache.read_blob("kind", "name") == b"data"
    assert list(tmp_path.iterdir()) == []
    assert (registry_login("registry.example.com"), repository_access("https://example.com")) == (None, Access())


@pytest.fixture
def repository(tmp_path):
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", REPO_URL)
    made.commit({"apps/a.yaml": application("path: gone"), "d/a.yaml": CONFIG_MAP, "é/b c.yaml": CONFIG_MAP})
    return made


@pytest.fixture
def another_owner(monkeypatch):
    """git's own switch does what chown would, for any user."""
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.mark.parametrize("words", [[], ["--since", "HEAD"]])
@pytest.mark.usefixtures("another_owner")
def test_a_checkout_that_git_refuses_is_an_error(words, repository):
    outcome = preflight("check", "--offline", repository.path, *words)
    assert outcome.code == 2
    assert "another owner" in outcome.err and f"--add safe.directory {repository.path}`" in outcome.err


@pytest.mark.parametrize("fact", ["remote_urls", "branch", "default_branch", "head", "ignored"])
@pytest.mark.usefixtures("another_owner")
def test_no_fact_hides_the_refusal(fact, repository):
    with pytest.raises(PreflightError, match="another owner"):
        getattr(WorkingCopy(repository.path), fact)


@pytest.mark.parametrize("file", ["index", "config"])
def test_a_repository_that_git_cannot_read_is_an_error(file, repository):
    (repository.path / ".git" / file).write_text("[damaged")
    outcome = preflight("check", "--offline", repository.path)
    assert outcome.code == 2 and "git cannot read the repository" in outcome.err


@pytest.mark.parametrize("options", [["--cone"], ["--cone", "--sparse-index"], ["--no-cone"]])
def test_what_a_sparse_checkout_leaves_out(options, repository, tmp_path, monkeypatch):
    repository.git("worktree", "add", str(tmp_path / "linked"))
    repository.git("-C", str(tmp_path / "linked"), "sparse-checkout", "set", *options, "apps")
    assert WorkingCopy(tmp_path / "linked").sparse == {"d/a.yaml", "é/b c.yaml"}
    monkeypatch.setattr(processes, "run", pytest.fail)
    assert WorkingCopy(repository.path).sparse == frozenset()
