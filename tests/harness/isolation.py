"""Runs a function in namespaces of its own, for a server that cannot be told to listen on loopback only."""

from __future__ import annotations

import fcntl
import os
import pickle
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from tests.harness.tools import program

T = TypeVar("T")
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)` in a process whose only network is its own loopback. All that it starts ends with it.

    Nothing can be installed there, so ask for each program beforehand.
    """
    unshare = [program("unshare"), "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
    with tempfile.TemporaryDirectory() as scratch:
        message = Path(scratch, "message")
        message.write_bytes(pickle.dumps((function, arguments)))
        command = [*unshare, sys.executable, "-m", __name__, message]
        root, environment = Path(__file__).parents[2], os.environ | {"TMPDIR": scratch}
        with subprocess.Popen(command, cwd=root, env=environment, stdin=subprocess.PIPE) as process:
            if process.wait():
                raise subprocess.CalledProcessError(process.returncode, command)
        return pickle.loads(message.read_bytes())


def _end_with_caller() -> None:
    """The caller writes nothing, so this returns when its end of the pipe closes, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _answer(message: Path) -> None:
    threading.Thread(target=_end_with_caller, daemon=True).start()
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    function, arguments = pickle.loads(message.read_bytes())
    message.write_bytes(pickle.dumps(function(*arguments)))


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
