"""However a check ends, Helm ends with it, and a caller that lives on can check again."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from preflight import api
from preflight.system import cache
from tests.builders import CONFIG_MAP, REPO_URL, application, chart, write
from tests.harness.processes import is_alive, number_in, wait_for


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Its Helm hangs the first time, after it has written its process id to `pid`."""
    helm = f"""#!/bin/sh
[ "$1" = template ] || exec echo v3.19.0
[ -e {tmp_path}/pid ] || {{ echo $$ >{tmp_path}/pid; exec sleep 300; }}
echo '{CONFIG_MAP}'
"""
    (write(tmp_path, {"bin/helm": helm}) / "bin/helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return write(tmp_path / "repository", {**chart(CONFIG_MAP), "app.yaml": application("path: chart")})


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_helm_and_no_scratch_folder(how, repository, tmp_path):
    script = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL); from preflight.cli.main import main; main()"
    command = [sys.executable, "-c", script, "check", repository, "--offline", "--repo-url", REPO_URL]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        helm = number_in(tmp_path / "pid")
        run.send_signal(how)
        assert b"Traceback" not in run.stderr.read() and run.wait() != 0
    wait_for(lambda: not is_alive(helm) and not any((cache.root() / "scratch").iterdir()), "the watchdog")


def test_the_call_after_an_interrupted_one_works(repository, tmp_path, request):
    def interrupt():
        number_in(tmp_path / "pid")
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        api.check(repository, offline=True, repo_urls=REPO_URL)
    wait_for(lambda: not is_alive(number_in(tmp_path / "pid")), "Helm to end")
    result = api.check(repository, offline=True, repo_urls=REPO_URL)
    assert [(it.status, it.objects) for it in result.applications] == [("ok", 1)]
