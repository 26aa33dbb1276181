"""Writes a file so that it is always either the old one or the new one."""

from __future__ import annotations

import contextlib
import os
import stat
from pathlib import Path


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """A file that exists keeps its mode, and its owner where that is allowed. A link is replaced, not followed.

    Without `durable`, a power cut may lose the content.
    """
    draft = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with draft.open("xb") as stream:
            with contextlib.suppress(FileNotFoundError):
                if stat.S_ISREG((old := path.lstat()).st_mode):
                    with contextlib.suppress(PermissionError):
                        os.fchown(stream.fileno(), old.st_uid, old.st_gid)
                    os.fchmod(stream.fileno(), stat.S_IMODE(old.st_mode))
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
