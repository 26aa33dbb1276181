"""When the API server starts, whom it lets in, and that it ends with the run."""

import contextlib
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from preflight.jobs.sync.stage import SyncStage
from preflight.kubernetes import server
from tests.builders import REPO_URL, chart, write
from tests.command import report
from tests.harness.processes import wait_for
from tests.harness.tools import program
from tests.kubernetes.objects import app, deployment, job
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real
_LISTENING, _LOOPBACK = "0A", "0100007F"


@pytest.fixture
def started(programs_at_hand, monkeypatch):
    """An entry for each server that is started."""
    servers, running = [], server.running
    monkeypatch.setattr(server, "running", lambda *paths: servers.append(paths) or running(*paths))
    return servers


def syncs(folder, *flags):
    return [one["sync"] for one in report(folder, "--offline", "--repo-url", REPO_URL, *flags)["applications"]]


def test_one_server_starts_for_a_cold_cache_and_none_for_a_warm_one(started, tmp_path):
    write(tmp_path, app("a", job()) | app("b", deployment(), cluster="https://far.example.com"))
    assert syncs(tmp_path) == syncs(tmp_path) == ["ok", "ok"]
    assert len(started) == 1


def test_a_change_starts_the_server_ahead_and_only_if_it_has_a_new_question(started, tmp_path, monkeypatch):
    files = app("a", job())
    GitRepository(tmp_path).commit(files)
    assert syncs(write(tmp_path, {"a/0.json": files["a/0.json"] + "\n"}), "--since", "HEAD") == [None]
    assert not started
    of_change = SyncStage.of_change
    monkeypatch.setattr(
        SyncStage, "of_change", lambda *given: wait_for(lambda: started, "a start") and of_change(*given)
    )
    write(tmp_path, app("a", job("image: other")))
    assert syncs(tmp_path, "--since", "HEAD") == syncs(tmp_path, "--since", "HEAD") == ["fails"]
    assert len(started) == 1


def servers_in(folder):
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            name = (entry / "comm").read_text().strip()
            if name in ("etcd", "kube-apiserver") and (entry / "cwd").readlink().is_relative_to(folder):
                found[name] = entry
    return found


def addresses(process):
    """Those on which it listens for TCP, as /proc spells them."""
    sockets = set()
    for descriptor in (process / "fd").iterdir():
        with contextlib.suppress(OSError):
            sockets.add(str(descriptor.readlink()))
    rows = [line.split() for table in (process / "net").glob("tcp*") for line in table.read_text().splitlines()]
    return {row[1].partition(":")[0] for row in rows if row[3] == _LISTENING and f"socket:[{row[9]}]" in sockets}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda ending: ending.name)
def test_the_servers_start_while_helm_works_are_private_and_end_with_the_run(programs_at_hand, tmp_path, ending):
    endless = tmp_path / "helm"
    endless.write_text(f'#!/bin/sh\n[ "$1" = template ] && exec /bin/sleep 900\nexec {program("helm")} "$@"\n')
    endless.chmod(0o755)
    folder = write(tmp_path / "deploy", app("a", job()) | chart() | app("b", path="chart"))
    cache = Path(os.environ["PREFLIGHT_CACHE_DIR"]).resolve()
    command = [sys.executable, "-m", "preflight", "check", folder, "--offline", "--repo-url", REPO_URL]
    told = {"KUBECONFIG": "kubeconfig", "NO_PROXY": "*", "PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([*command, "--helm", endless], env=os.environ | told, stdout=subprocess.DEVNULL) as check:
        try:
            wait_for(lambda: len(servers_in(cache)) == 2, "both servers")
            children = servers_in(cache)
            assert wait_for(lambda: addresses(children["kube-apiserver"]), "a port") == {_LOOPBACK}
            assert addresses(children["etcd"]) == set()
            assert stat.S_IMODE((children["etcd"] / "cwd").stat().st_mode) == 0o700
            environments = b"".join((child / "environ").read_bytes() for child in children.values())
            assert not any(name in environments for name in (b"KUBECONFIG", b"HOME", b"PROXY"))
        finally:
            check.send_signal(ending)
    wait_for(lambda: not servers_in(cache), "the servers to end")


def test_a_server_wants_a_token_of_its_own(api_client, monkeypatch):
    with server.running(str(program("kube-apiserver")), str(program("etcd"))) as other:
        strangers = {"nobody": "", "of another run": other._tokens["preflight"]}
    for user, token in strangers.items():
        monkeypatch.setitem(api_client._tokens, user, token)
        assert api_client.send("GET", "/version", user=user).status == 401
