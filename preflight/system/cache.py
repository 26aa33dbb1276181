"""Files kept between runs. An entry appears by one rename, and one that fails its checksum counts as absent.

Each use of an entry sets its modification time, which therefore says when it was last needed.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from preflight.model.errors import PreflightError
from preflight.system import log
from preflight.system.writing import write_atomically

_FORMAT = "v1"
_ABANDONED_SECONDS = 24 * 3600
_SEALS = "seals"
_MARKERS = {
    ".gitignore": b"*\n",
    "CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n# preflight's cache. Backups can leave it out.\n",
}


def root() -> Path:
    return Path(os.environ.get("PREFLIGHT_CACHE_DIR") or _usual_place()).absolute() / _FORMAT


def key(*parts: str | bytes) -> str:
    """An entry's name, which changes with any of `parts`."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:40]


def read_blob(kind: str, name: str) -> bytes | None:
    data = _read_blob(kind, name)
    if data is not None:
        log.say(f"cache hit: {kind}/{name}")
    return data


def write_blob(kind: str, name: str, data: bytes) -> None:
    with writing():
        _made(kind)
        if (target := _blob_file(kind, name)).is_dir():
            shutil.rmtree(target)
        write_atomically(target, key(name, data).encode() + b"\n" + data, durable=False)


def find(kind: str, name: str) -> Path | None:
    """A file or folder that was kept, if it is still as it was then. Nobody may change it."""
    target = root() / kind / name
    if not (seal := _read_blob(_SEALS, key(kind, name))):
        return None
    content, _, outline = seal.decode().partition(" ")
    try:
        # As git does, read a folder's files only if their sizes or times are not the known ones.
        if not target.is_dir() or outline != _outline(target):
            if content != _content(target):
                log.say(f"damaged in the cache: {kind}/{name}")
                return None
            if target.is_dir():
                with contextlib.suppress(PreflightError):
                    _seal(target, content, kind, name)
    except OSError:
        return None
    _touch(target)
    log.say(f"cache hit: {kind}/{name}")
    return target


def keep(finished: Path, kind: str, name: str) -> Path:
    """Make an entry of a file or folder that was written in a `scratch` folder."""
    with writing():
        target = _made(kind) / name
        _seal(finished, _content(finished), kind, name)
        if os.path.lexists(target) and (target.is_dir() or finished.is_dir()):
            with scratch() as discarded:
                target.replace(discarded / name)
        return finished.replace(target)


def folder(kind: str, name: str, fill: Callable[[Path], object]) -> Path:
    """A folder that nobody may change. If it is absent, `fill` is given an empty one, by one run at a time."""
    if found := find(kind, name):
        return found
    with _locked(kind, name), scratch() as work:
        if found := find(kind, name):
            return found
        with writing():
            (work / name).mkdir()
        fill(work / name)
        return keep(work / name, kind, name)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder on the cache's file system, removed afterwards, even if the process is killed."""
    with writing():
        parent = _made("scratch")
        _remove_abandoned(parent)
    with _temporary(parent) as work:
        yield work


@contextlib.contextmanager
def _temporary(parent: Path | None) -> Iterator[Path]:
    from preflight.system.watchdog import watching_folder

    with writing() if parent else contextlib.nullcontext():
        work = Path(tempfile.mkdtemp(dir=parent))
    with watching_folder(work):
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _usual_place() -> Path:
    import platformdirs

    with contextlib.suppress(RuntimeError):
        if (place := Path(platformdirs.user_cache_dir("preflight"))).is_absolute():
            return place
    return _place_without_home()


@functools.cache
def _place_without_home() -> Path:
    """A container may run under a user id that has no home. The cache then lasts as long as the process."""
    afterwards = contextlib.ExitStack()
    atexit.register(afterwards.close)
    return afterwards.enter_context(_temporary(None))


def _blob_file(kind: str, name: str) -> Path:
    # Version 0.1 may share the cache, and would take the checksum of a file without this ending for content.
    return root() / kind / f"{name}.blob"


def _read_blob(kind: str, name: str) -> bytes | None:
    file = _blob_file(kind, name)
    try:
        checksum, _, data = file.read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != key(name, data).encode():
        log.say(f"damaged in the cache: {kind}/{name}")
        return None
    _touch(file)
    return data


def _seal(entry: Path, content: str, kind: str, name: str) -> None:
    write_blob(_SEALS, key(kind, name), f"{content} {_outline(entry) if entry.is_dir() else ''}".encode())


def _outline(top: Path) -> str:
    return key(*(f"{path} {it.st_mode} {it.st_size} {it.st_mtime_ns} {it.st_ctime_ns}" for path, it in _below(top)))


def _content(entry: Path) -> str:
    def digest(file: Path) -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def described(path: str, mode: int) -> str:
        if stat.S_ISREG(mode):
            return f"{path} file {mode & stat.S_IXUSR} {digest(entry / path)}"
        return f"{path} link {(entry / path).readlink()}" if stat.S_ISLNK(mode) else f"{path} {stat.S_IFMT(mode)}"

    return key(*(described(path, it.st_mode) for path, it in _below(entry))) if entry.is_dir() else digest(entry)


def _below(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in sorted(os.scandir(top / prefix), key=lambda entry: entry.name):
            yield prefix + entry.name, entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{prefix}{entry.name}/")


def _touch(entry: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(entry)


def _remove_abandoned(parent: Path) -> None:
    for work in parent.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if work.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(work, ignore_errors=True)


@contextlib.contextmanager
def _locked(kind: str, name: str) -> Iterator[None]:
    from filelock import FileLock

    with writing():
        held = FileLock(_made("locks") / f"{kind}-{name}").acquire()
    with held:
        yield


def _made(kind: str) -> Path:
    top = root()
    # Private repositories end up here.
    top.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in _MARKERS.items():
        if not (top / name).is_file() or (top / name).stat().st_size != len(content):
            write_atomically(top / name, content, durable=False)
    (top / kind).mkdir(exist_ok=True)
    return top / kind


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """Around writes to the cache, whose failure is the machine's and never a verdict."""
    try:
        yield
    except OSError as error:
        raise PreflightError(
            f"cannot write to the cache in {root().parent}: {error.strerror}; PREFLIGHT_CACHE_DIR moves it"
        ) from error
