import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from preflight.fetch.charts.credentials import Login
from preflight.fetch.git.checkout import checkout
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.fetch.network import Network
from preflight.fetch.targets import open_remote
from preflight.model.errors import PreflightError, Refused, Unchecked
from preflight.model.progress import Progress
from tests.servers.content import GitRepository
from tests.servers.web import Reply, WebServer


@pytest.fixture
def repository(web):
    repository = GitRepository(web.folder / "deploy")
    repository.first = repository.commit({"file": "first"})
    repository.commit({"file": "tagged"})
    repository.git("tag", "--annotate", "--message=Release", "v1.2.0")
    repository.commit({"file": "branch"})
    repository.git("branch", "release/next")
    repository.git("tag", "v2.0.0")
    repository.commit({"file": "head"})
    repository.http = f"{web.url}/deploy"
    return repository


def content(url, ref="", network=None, found=False):
    return (checkout(url, ref, network or Network(), found_in_repository=found).path / "file").read_text()


@pytest.mark.parametrize("spelling", ["http", "url", "path"])
def test_every_kind_of_revision(repository, spelling):
    expected = {"": "head", "HEAD": "head", "main": "head", "refs/heads/main": "head", "release/next": "branch"}
    expected |= {"v1.2.0": "tagged", "1.*": "tagged", ">=1.0.0": "branch"}
    expected |= {repository.first: "first", repository.first[:8]: "first"}
    assert {ref: content(getattr(repository, spelling), ref) for ref in expected} == expected


@pytest.mark.parametrize("spelling", ["http", "url"])
@pytest.mark.parametrize("ref", ["gone", "1.2.0", "3.*", "abcdef1", "1" * 40, "--all", "a\0b"])
def test_an_unknown_revision_is_a_refusal(repository, spelling, ref):
    with pytest.raises(Refused, match="unable to resolve"):
        content(getattr(repository, spelling), ref)


def test_a_server_that_will_not_send_a_commit_by_its_id(repository, home):
    (home / ".gitconfig").write_text("[protocol]\nversion = 0\n")
    assert content(repository.http, repository.first) == "first"


def test_a_missing_repository_is_unchecked(web, repository):
    (repository.path / "folder").mkdir()
    for url in (f"{web.url}/gone", f"{repository.url}/gone", f"{repository.url}/folder"):
        with pytest.raises(Unchecked, match="cannot"):
            content(url)


def test_one_fetch_a_run_and_each_is_announced(repository):
    progress, said = Progress(), []
    progress.announce = said.append
    network = Network(progress=progress)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda ref: content(repository.http, ref, network), ["main", "HEAD"] * 4)) == {"head"}
    assert len(said) == 2
    assert all(line.startswith(f"fetching {repository.http}") for line in said)


def test_a_branch_moves_online_and_stays_offline(web, repository):
    content(repository.http)
    repository.commit({"file": "newer"})
    web.log.clear()
    assert content(repository.http, network=Network(offline=True)) == "head"
    with pytest.raises(Unchecked, match="--offline"):
        content(repository.http, "v1.2.0", Network(offline=True))
    assert not web.log
    assert content(repository.http) == "newer"


def test_the_cache_does_not_get_round_the_rule(web, repository):
    assert content(repository.http, network=Network(allowed_hosts=[web.host]), found=True) == "head"
    with pytest.raises(Unchecked, match="--allow-host"):
        content(repository.http, found=True)


def test_a_redirect_cannot_leave_the_allowed_hosts(web, other, repository):
    other.intercept = lambda request: Reply(302, headers={"Location": web.url + request.path})
    with pytest.raises(Unchecked, match="302"):
        content(f"{other.url}/deploy", network=Network(allowed_hosts=[other.host]), found=True)
    assert not web.log
    assert content(f"{other.url}/deploy") == "head"


def test_https_needs_no_flag(web, repository, monkeypatch):
    with WebServer(web.folder, tls=True) as secure:
        monkeypatch.setenv("GIT_SSL_CAINFO", str(secure.certificate))
        assert content(f"{secure.url}/deploy", found=True) == "head"


def test_ssh_goes_through_the_users_own_command(repository, monkeypatch, tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\ntest "$1" = -G || exec git upload-pack {repository.path}\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    for url in ("git@git.example.com:team/deploy.git", "git@git.example.com/team/deploy"):
        assert content(url, found=True) == "head"


def test_the_users_credentials_and_never_a_prompt(web, repository, home, monkeypatch):
    header = Login("bot", "hunter2").header
    challenge = Reply(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
    web.intercept = lambda request: None if request.headers.get("Authorization") == header else challenge
    prompt = home / "prompt"
    prompt.write_text(f"#!/bin/sh\ntouch {home}/prompted\n")
    prompt.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(prompt))
    with pytest.raises(Unchecked, match="could not read Username"):
        content(repository.http)
    assert not (home / "prompted").exists()
    with pytest.raises(Unchecked) as refusal:
        content(f"http://bot:wrong@{web.host}/deploy")
    assert "wrong" not in str(refusal.value)
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    (home / ".git-credentials").write_text(f"http://bot:hunter2@{web.host}\n")
    assert content(repository.http) == "head"


def test_a_server_that_stalls(web):
    web.intercept = web.stall
    with pytest.raises(Unchecked, match="cannot fetch"):
        content(f"{web.url}/deploy", network=Network(seconds=0.3))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ctrl_c_leaves_no_git(web):
    web.intercept = web.stall
    url = f"{web.url}/stalls.git"
    script = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += "from preflight.fetch.targets import *; open_remote(sys.argv[1], Network())"
    with subprocess.Popen([sys.executable, "-c", script, url], stderr=subprocess.DEVNULL) as run:
        assert web.stalled.wait(30)
        (git,) = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        run.send_signal(signal.SIGINT)
    assert not Path(f"/proc/{git}").exists()


def test_a_local_repository_is_left_alone_and_runs_nothing(repository, home, monkeypatch):
    repository.commit({".gitattributes": "* filter=mark\n"})
    (repository.path / "file").write_text("uncommitted")
    mark = f"touch {home}/ran"
    repository.git("config", "core.fsmonitor", mark)
    (home / ".gitconfig").write_text(f'[filter "mark"]\nsmudge = {mark}\n')
    monkeypatch.setenv("GIT_INDEX_FILE", str(repository.path / ".git/index"))
    before = {file: file.read_bytes() for file in repository.path.rglob("*") if file.is_file()}
    assert content(repository.path, "HEAD") == "head"
    assert content(repository.path, "HEAD~2") == "branch"
    assert WorkingCopy.find(repository.path).ignored == set()
    assert {file: file.read_bytes() for file in repository.path.rglob("*") if file.is_file()} == before
    assert not (home / "ran").exists()


def test_submodules(web, repository):
    parent = GitRepository(web.folder / "parent")
    parent.commit({".gitmodules": '[submodule "a.b"]\npath = vendor/deploy\nurl = ../deploy\n'})
    parent.git("update-index", "--add", "--cacheinfo", f"160000,{repository.first},vendor/deploy")
    parent.git("commit", "--message=Add a submodule")
    network = Network(allowed_hosts=[web.host])
    fetched = checkout(f"{web.url}/parent", "", network, found_in_repository=True, submodules=True)
    assert (fetched.path / "vendor/deploy/file").read_text() == "first"


def test_git_urls_as_targets(web, repository, tmp_path):
    assert open_remote(str(repository.path), Network()) is None
    for target in (f"{repository.http}@release/next", f"{repository.url}@release/next"):
        assert (open_remote(target, Network()) / "file").read_text() == "branch"
    odd = GitRepository(tmp_path / "job@2")
    odd.commit({"file": "odd"})
    assert (open_remote(f"file://{odd.path}", Network()) / "file").read_text() == "odd"
    with pytest.raises(PreflightError, match=r"not found.*nor is it a published chart"):
        open_remote(f"{web.url}/gone", Network())


def test_working_copy(repository, tmp_path):
    head = repository.commit({".gitignore": "*.log\nbuild/\n", "apps/a": ""})
    repository.git("clone", "--quiet", repository.url, str(tmp_path / "clone"))
    clone = GitRepository(tmp_path / "clone")
    clone.git("switch", "--create", "topic")
    (clone.path / "build").mkdir()
    for name in ("build/out", "apps/é.log", "apps/new"):
        (clone.path / name).touch()
    found = WorkingCopy.find(clone.path / "apps/a")
    assert (found.root, found.remote_urls, found.head) == (clone.path, (repository.url,), head)
    assert (found.branch, found.default_branch, found.ignored) == ("topic", "main", {"build", "apps/é.log"})
    assert WorkingCopy.find(tmp_path) is None


def test_a_local_check_loads_nothing_heavy():
    script = "import sys, preflight.fetch.targets, preflight.fetch.git.working_copy, preflight.system.cache\n"
    script += "print({'git', 'requests', 'filelock', 'tarfile'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
