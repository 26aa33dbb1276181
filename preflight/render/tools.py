"""Runs Helm and Kustomize apart from the user's settings, and remembers what they printed."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from preflight.argocd.releases import Release
from preflight.model import limits
from preflight.model.errors import GapReason, Unchecked
from preflight.programs.choice import Programs
from preflight.programs.needs import Program
from preflight.render.runtime import Runtime
from preflight.system import cache, processes
from preflight.system.once import Once
from preflight.system.processes import CORES, Finished

# Many threads only wait for a server. The tools have a limit of their own.
THREADS = CORES + 6
# Another exit code is a crash, such as for want of memory, and may not happen again.
_VERDICTS = (0, 1)
# Go's words for faults of the machine. A chart's own `fail` may say anything, and follows "execution error".
_MACHINE_FAULT = re.compile(
    rb": (no space left on device|disk quota exceeded|too many open files|cannot allocate memory|input/output error"
    rb"|resource temporarily unavailable|read-only file system|permission denied|operation not permitted"
    rb"|file too large|text file busy|stale (?:NFS )?file handle|interrupted system call|signal: \w+)"
)


class Tools:
    """Safe to share between threads."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.programs = Programs(runtime.programs, runtime.network)
        self.notices: dict[str, None] = {}
        # One more than the cores, so that none idles while Python reads a result.
        self._slots = threading.Semaphore(CORES + 1)
        self._once = Once()
        self._cleanup = contextlib.ExitStack()
        self.close = weakref.finalize(self, self._cleanup.close)

    def helm(self, release: Release) -> Program:
        return self.programs.helm(release)

    def kustomize(self, release: Release) -> Program:
        return self.programs.kustomize(release)

    def new_folder(self) -> Path:
        """An empty folder beside all other such folders. It lasts as long as this object, at most."""
        return Path(tempfile.mkdtemp(dir=self._workspace()))

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.new_folder()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def run(self, command: Sequence[str], folder: Path | None = None, stdin: bytes = b"") -> Finished:
        with self._slots:
            seconds = self.runtime.process_seconds
            room = processes.Room(self.runtime.output_bytes, limits.RENDER_MEMORY_BYTES)
            done = processes.run(command, cwd=folder, env=self._environment(), stdin=stdin, seconds=seconds, room=room)
        name = Path(command[0]).name
        if done.code < 0:
            raise Unchecked(f"{name} was killed by signal {-done.code}", GapReason.MACHINE)
        if done.code and (fault := _MACHINE_FAULT.search(done.stderr.partition(b"execution error")[0])):
            raise Unchecked(f"{name} could not do its work on this machine: {fault[1].decode()}", GapReason.MACHINE)
        return done

    def run_command(self, command: str, folder: Path, variables: Mapping[str, str]) -> Finished:
        """The user's own command for a plugin, within the same limits."""
        room, seconds = processes.Room(self.runtime.output_bytes), self.runtime.process_seconds
        try:
            with self._slots:
                done = processes.run(["/bin/sh", "-c", command], cwd=folder, env=variables, seconds=seconds, room=room)
        except processes.Overran as overran:
            raise processes.Overran(f"the command of --plugin {str(overran).removeprefix('sh ')}") from None
        if done.code < 0:
            raise Unchecked(f"the command of --plugin was killed by signal {-done.code}", GapReason.MACHINE)
        return done

    def remembered(self, key: Iterable[str | bytes], compute: Callable[[], Finished]) -> Finished:
        """`key` is all that the result depends on."""
        name = cache.key(*key)
        if stored := cache.read_blob("renders", name):
            return Finished(0, stored[1:], b"") if stored.startswith(b"+") else Finished(1, b"", stored[1:])
        done = compute()
        if done.code in _VERDICTS:
            cache.write_blob("renders", name, b"-" + done.stderr if done.code else b"+" + done.stdout)
        return done

    def _workspace(self) -> Path:
        return self._once("workspace", lambda: self._cleanup.enter_context(cache.scratch()))

    def _environment(self) -> dict[str, str]:
        """Shims need PATH and HOME. Helm gets no plugin, repository, credential or cluster."""
        nowhere = str(self._workspace() / "helm")
        return {
            **{name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
            **dict.fromkeys(("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"), nowhere),
            "KUBECONFIG": f"{nowhere}/none",
            # These programs are short-lived, and spend a fifth of their time collecting garbage.
            "GOGC": "400",
            "GOMEMLIMIT": "400MiB",
            # Several run side by side, so threads of their own only add spinning.
            "GOMAXPROCS": "1",
            "TMPDIR": str(self._workspace()),
        }


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    try:
        for path, data in files:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
    except OSError as error:
        raise Unchecked(
            f"cannot write a copy of the source to the cache: {error.strerror}", GapReason.MACHINE
        ) from error
