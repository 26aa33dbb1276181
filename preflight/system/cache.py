"""Files kept between runs. An entry appears by one rename, so it is whole or absent whatever kills the run."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from preflight.model.errors import PreflightError
from preflight.system.writing import write_atomically

_FORMAT = "v1"
_ABANDONED_SECONDS = 24 * 3600


def root() -> Path:
    chosen = os.environ.get("PREFLIGHT_CACHE_DIR")
    if not chosen:
        import platformdirs

        chosen = platformdirs.user_cache_dir("preflight")
    return Path(chosen).absolute() / _FORMAT


def key(*parts: str | bytes) -> str:
    """An entry's name, which changes with any of `parts`."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:40]


def entry(kind: str, name: str) -> Path:
    """Where an entry is, if it exists."""
    return root() / kind / name


def folder(kind: str, name: str, fill: Callable[[Path], object]) -> Path:
    """A folder that nobody may change. If it is absent, `fill` is given an empty one, by one run at a time."""
    target = entry(kind, name)
    if not target.is_dir():
        with _locked(kind, name), scratch() as work:
            if not target.is_dir():
                (work / name).mkdir()
                fill(work / name)
                keep(work / name, kind, name)
    return target


def keep(finished: Path, kind: str, name: str) -> Path:
    """Make an entry of something that was written in a `scratch` folder."""
    with _writing():
        return finished.replace(_made(kind) / name)


def read_blob(kind: str, name: str) -> bytes | None:
    try:
        return entry(kind, name).read_bytes()
    except OSError:
        return None


def write_blob(kind: str, name: str, data: bytes) -> None:
    with _writing():
        write_atomically(_made(kind) / name, data, durable=False)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder on the cache's file system, removed afterwards, even if the process is killed."""
    from preflight.system.watchdog import watching_folder

    with _writing():
        parent = _made("scratch")
        _remove_abandoned(parent)
        work = Path(tempfile.mkdtemp(dir=parent))
    with watching_folder(work):
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    for work in parent.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if work.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(work, ignore_errors=True)


@contextlib.contextmanager
def _locked(kind: str, name: str) -> Iterator[None]:
    from filelock import FileLock

    with _writing():
        held = FileLock(_made("locks") / f"{kind}-{name}").acquire()
    with held:
        yield


def _made(kind: str) -> Path:
    # Private repositories end up here.
    root().mkdir(mode=0o700, parents=True, exist_ok=True)
    (root() / kind).mkdir(exist_ok=True)
    return root() / kind


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PreflightError(
            f"cannot write to the cache in {root().parent}: {error.strerror}; PREFLIGHT_CACHE_DIR moves it"
        ) from error
