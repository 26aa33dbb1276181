"""What goes wrong with one Application costs that Application only."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from preflight.fetch.network import Network
from preflight.system import cache
from tests.builders import RELEASE_PROBE, REPO_URL, application, chart, config_map, write
from tests.harness.processes import wait_for
from tests.harness.tools import program
from tests.render.walking import rendered, values, walk

pytestmark = pytest.mark.real
FILES = chart(
    RELEASE_PROBE,
) | {"d/x.yaml": config_map("x"), "plain.yaml": application(name="plain", path="d")}
FILES |= {f"{name}.yaml": application(name=name, path="chart") for name in ("quick", "slow")}


@pytest.fixture
def watched_helm(tmp_path, monkeypatch):
    """The real Helm behind a script that logs each render. While the file `hang` exists, `slow` hangs in a child."""
    folder = tmp_path / "bin"
    script = f"""#!/bin/sh
        [ "$1" = template ] && echo "$4" >> {folder}/log
        if [ "$4" = slow ] && [ -e {folder}/hang ]; then sleep 300 & echo $! > {folder}/pid; wait; fi
        exec {program("helm")} "$@"
    """
    (write(folder, {"helm": script}) / "helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder


def statuses(results):
    return {name: str(result.status) for name, result in results.items()}


def has_ended(pid_file: Path):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def test_a_helm_that_hangs(tmp_path, watched_helm):
    (watched_helm / "hang").touch()
    results = rendered(tmp_path / "repository", FILES, process_seconds=8)
    assert statuses(results) == {"plain": "ok", "quick": "ok", "slow": "unchecked"}
    wait_for(lambda: has_ended(watched_helm / "pid"), "the end of Helm's child")
    (watched_helm / "hang").unlink()
    assert statuses(rendered(tmp_path / "repository", {}))["slow"] == "ok"


def test_a_server_that_says_nothing(tmp_path, server, helm_on_path):
    server.intercept = server.stall
    files = FILES | {"slow.yaml": application(name="slow", repoURL=server.url, chart="db", targetRevision="1.0.0")}
    results = rendered(tmp_path / "repository", files, network=Network(allowed_hosts=[server.host], seconds=0.3))
    assert statuses(results) == {"plain": "ok", "quick": "ok", "slow": "unchecked"}


def test_ctrl_c(tmp_path, watched_helm):
    (watched_helm / "hang").touch()
    folder = write(tmp_path / "repository", FILES)
    command = [Path(sys.executable).with_name("preflight"), "check", folder, "--offline", "--repo-url", REPO_URL]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            pid = watched_helm / "pid"
            wait_for(lambda: process.poll() is not None or (pid.exists() and pid.read_text()), "Helm")
            assert process.poll() is None, process.stderr.read()
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode in (130, -signal.SIGINT)
    wait_for(lambda: has_ended(watched_helm / "pid"), "the end of Helm's child")
    assert list((cache.root() / "scratch").iterdir()) == []
    (watched_helm / "hang").unlink()
    assert set(statuses(rendered(folder, {})).values()) == {"ok"}


def test_the_cache_goes_by_content(tmp_path, watched_helm):
    rendered(tmp_path / "first", FILES)
    rendered(tmp_path / "second", FILES)
    assert sorted((watched_helm / "log").read_text().split()) == ["quick", "slow"]
    assert values(rendered(tmp_path / "second", {"chart/values.yaml": "colour: pink"})["quick"]) == {"colour": "pink"}
    other_cluster = rendered(tmp_path / "second", {}, kube_version="1.31.0")["quick"]
    assert other_cluster.objects[0].string_at("data", "cluster") == "v1.31.0/false"


def test_runs_share_a_cache_at_the_same_time(tmp_path, helm_on_path):
    write(tmp_path, FILES)
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda _: statuses(rendered(tmp_path, {})), range(3)))
    assert outcomes == [{"plain": "ok", "quick": "ok", "slow": "ok"}] * 3


def test_with_no_helm_the_rest_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    missing = {"missing.yaml": application(name="missing", path="chart", helm={"valueFiles": ["no.yaml"]})}
    estate = walk(write(tmp_path, FILES | missing)).run()
    assert [item.status for item in estate.applications.values()] == ["fails", "ok", "unchecked", "unchecked"]
    assert "helm is not on PATH" in estate.notices[0]


def test_helm_is_chosen_by_major_version(tmp_path, helm_on_path):
    write(tmp_path, FILES)
    assert "bundles Helm 4.2.1, but charts were rendered with Helm 3.19.0" in walk(tmp_path, "3.5").run().notices[0]
    assert walk(tmp_path, "3.5", helm_binaries=(str(program("helm", "4.2.0")),)).run().notices == ()
