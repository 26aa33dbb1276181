import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from preflight.model.errors import GapReason, PreflightError, Unchecked
from preflight.system import processes
from tests.harness.processes import is_alive, number_in, wait_for

# The shell's own child stands for what a program starts in its turn.
SERVER = ["sh", "-c", "sleep 300 & echo $!; wait"]


def test_a_server_and_its_children_end_with_the_block(tmp_path):
    with processes.running(SERVER, log=tmp_path / "log") as server:
        inner = number_in(tmp_path / "log")
        assert server.poll() is None and is_alive(inner)
    assert server.poll() == -signal.SIGKILL
    wait_for(lambda: not is_alive(inner), "the inner process to end")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_children_and_scratch_folders_go_when_the_process_is_killed(how, tmp_path, monkeypatch):
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path / "a b\n*'\\0 é"))
    (tmp_path / "a").mkdir()
    script = f"""
import signal, sys
from pathlib import Path
from preflight.system import cache, processes
signal.signal(signal.SIGHUP, signal.SIG_DFL)
with cache.scratch() as work, processes.running({SERVER}, log=Path(sys.argv[1])):
    (work / "data").touch()
    print(flush=True)
    sys.stdin.read()
"""
    command = [sys.executable, "-c", script, tmp_path / "log"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        inner = number_in(tmp_path / "log")
        [data] = Path(os.environ["PREFLIGHT_CACHE_DIR"]).rglob("data")
        run.send_signal(how)
        assert run.wait() == -how
    wait_for(lambda: not is_alive(inner) and not data.parent.exists(), "the watchdog")
    assert (tmp_path / "a").is_dir()


def test_an_interruption_ends_its_own_run_and_no_other(tmp_path):
    resume = threading.Event()

    def late():
        resume.wait()
        processes.run(["true"])

    with processes.running(SERVER, log=tmp_path / "other") as other:
        with pytest.raises(KeyboardInterrupt), processes.separate_run(), processes.Threads(2) as pool:
            waiting = pool.submit(late)
            busy = pool.submit(processes.run, ["sh", "-c", "echo $$ >log; exec sleep 300"], cwd=tmp_path)
            pid = number_in(tmp_path / "log")
            raise KeyboardInterrupt
        resume.set()
        for task in (busy, waiting):
            with pytest.raises(PreflightError, match="interrupted"):
                task.result()
        assert not is_alive(pid) and other.poll() is None
    with processes.separate_run():
        assert processes.run(["echo", "again"]).stdout == b"again\n"


def test_why_a_program_cannot_run_is_typed(tmp_path):
    (tmp_path / "plain").touch()
    for command, reason in [
        ([tmp_path / "absent"], GapReason.PROGRAM_MISSING),
        ([tmp_path / "plain"], GapReason.MACHINE),
        (["sleep", "300"], GapReason.LIMIT),
    ]:
        with pytest.raises(Unchecked) as caught:
            processes.run(command, seconds=0.01)
        assert caught.value.reason is reason
