"""The programs on this machine: asking one for its version, and keeping those that were fetched."""

from __future__ import annotations

import os
import platform
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from preflight.model.errors import GapReason, Unchecked
from preflight.programs.needs import Program, Tool
from preflight.system import cache, processes

KIND = "programs"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
PLATFORM = f"{platform.system().lower()}-{ARCHITECTURE}"
"""In Go's words, such as linux-amd64."""
# Anything smaller is a version manager's shim, which may start another version tomorrow.
_REAL_BINARY_BYTES = 8_000_000
_ANSWER_SECONDS = 60


def identify(tool: Tool, given: str) -> Program:
    """`given` is a path, or a name on PATH."""
    if not (found := shutil.which(given)):
        raise Unchecked(f"cannot run {given}: no such program", GapReason.PROGRAM_MISSING)
    path = Path(found).absolute()
    if path.stat().st_size <= _REAL_BINARY_BYTES:
        return Program(str(path), _ask_version(tool, path))
    return Program(str(path), _while_unchanged(path, "version", lambda: _ask_version(tool, path)))


def kept_versions(tool: Tool) -> list[str]:
    """Those that have an entry in the cache, whole or not."""
    entries = (cache.root() / KIND).glob(_entry_name(tool, "*"))
    pattern = _entry_name(tool, r"(\d+\.\d+\.\d+)")
    return sorted(match[1] for entry in entries if (match := re.fullmatch(pattern, entry.name)))


def kept(tool: Tool, version: str) -> Program | None:
    """None if it is not in the cache, or is no longer what was put there."""
    folder = cache.find(KIND, _entry_name(tool, version))
    return Program(str(folder / tool.name), version) if folder else None


def keep(tool: Tool, version: str, fetch: Callable[[Path], Path]) -> Program:
    """`fetch` is given a scratch folder, and returns the program's file in it."""

    def fill(folder: Path) -> None:
        with cache.scratch() as work:
            file = fetch(work)
            file.chmod(0o755)
            _ask_version(tool, file)
            file.replace(folder / tool.name)

    return Program(str(cache.folder(KIND, _entry_name(tool, version), fill) / tool.name), version)


def _entry_name(tool: Tool, version: str) -> str:
    return f"{tool.name}-{version}-{PLATFORM}"


def _while_unchanged(path: Path, question: str, ask: Callable[[], str]) -> str:
    status = path.stat()
    name = cache.key(question, str(path), str((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)))
    if stored := cache.read_blob("program-facts", name):
        return stored.decode()
    answer = ask()
    cache.write_blob("program-facts", name, answer.encode())
    return answer


def _ask_version(tool: Tool, path: Path) -> str:
    # Shims need PATH and HOME. etcd 3.4 does nothing on Arm unless it is told to.
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    environment["ETCD_UNSUPPORTED_ARCH"] = ARCHITECTURE
    try:
        done = processes.run([path, tool.version_argument], env=environment, seconds=_ANSWER_SECONDS)
    except Unchecked as error:
        raise Unchecked(str(error), GapReason.PROGRAM_MISSING) from error
    if not (version := re.search(rb"(?:v|etcd Version: )(\d+\.\d+(?:\.\d+)?)", done.stdout)):
        raise Unchecked(f"`{path.name} {tool.version_argument}` prints no version", GapReason.PROGRAM_MISSING)
    return version[1].decode()
