"""Kills the children and removes the scratch folders of a process that dies without the chance to, as by `kill -9`.

One shell reads a pipe, on which it is told what there is to clear up. The pipe closes when this process ends.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

# It goes into the background, so that a program which uses preflight.api has no extra child to wait for.
_SCRIPT = r"""
set -f
exec 3<&0
{
  while read -r kind words; do
    case $kind in groups) groups=$words ;; folders) folders=$words ;; esac
  done
  for group in $groups; do kill -s KILL -- "-$group"; done
  for word in $folders; do
    folder=$(printf %b "$word")
    command -p rm -rf -- "$folder" || { command -p sleep 1; command -p rm -rf -- "$folder"; }
  done
} <&3 &
"""
_SPECIAL = re.compile(rb"[^\w/.-]")


class _Watchdog:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.watched: dict[bytes, list[bytes]] = {b"groups": [], b"folders": []}
        self.pipe: int | None = None

    def start(self) -> int:
        with self.lock:
            if self.pipe is None:
                theirs, self.pipe = os.pipe()
                nowhere = subprocess.DEVNULL
                # An image without a shell still gets its checks.
                with os.fdopen(theirs, "rb") as given, contextlib.suppress(FileNotFoundError):
                    command = ["/bin/sh", "-c", _SCRIPT, "preflight-watchdog"]
                    subprocess.call(
                        command, cwd="/", env={}, stdin=given, stdout=nowhere, stderr=nowhere, start_new_session=True
                    )
            return self.pipe

    @contextlib.contextmanager
    def watching(self, kind: bytes, word: bytes) -> Iterator[None]:
        words = self.watched[kind]
        try:
            with self.lock:
                words.append(word)
                self._tell(kind)
            yield
        finally:
            with self.lock:
                words.remove(word)
                self._tell(kind)

    def _tell(self, kind: bytes) -> None:
        with contextlib.suppress(BrokenPipeError), open(self.start(), "wb", closefd=False) as pipe:
            pipe.write(b" ".join([kind, *self.watched[kind]]) + b"\n")


_watchdog = _Watchdog()


def start() -> None:
    """Call it before a child is started, which then goes unwatched only for an instant."""
    _watchdog.start()


def watching_group(leader: int) -> contextlib.AbstractContextManager[None]:
    return _watchdog.watching(b"groups", b"%d" % leader)


def watching_folder(folder: Path) -> contextlib.AbstractContextManager[None]:
    """The folder is removed if the process dies inside the block. Otherwise that is up to the caller."""
    return _watchdog.watching(b"folders", _SPECIAL.sub(lambda byte: b"\\0%03o" % byte[0][0], bytes(folder.absolute())))


def _start_afresh() -> None:
    """A forked copy must neither speak for its parent nor keep the pipe open after the parent's death."""
    global _watchdog
    if _watchdog.pipe is not None:
        os.close(_watchdog.pipe)
        _watchdog.pipe = None
    _watchdog = _Watchdog()


os.register_at_fork(after_in_child=_start_afresh)
