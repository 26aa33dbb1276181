"""Writes edits so that a file is always either the old one or the new one."""

from __future__ import annotations

import contextlib
import os
import secrets
import stat
from collections.abc import Iterable
from pathlib import Path

from preflight.fix.plan import edited_files
from preflight.model.errors import PreflightError
from preflight.model.files import Edit


def write_edits(edits: Iterable[Edit]) -> list[str]:
    """Returns a line for each file that could not be written."""
    errors = []
    for before, after in edited_files(edits):
        try:
            if before.local is None:
                errors.append(f"{before.path}: --fix writes only to local files; --diff shows the edit")
            elif (present := before.local.read_bytes()) == before.data:
                replace_file(before.local.resolve(), after.data)
            elif present != after.data:  # It is equal where two links lead to one file.
                errors.append(f"{before.path}: changed while it was being checked, so it was left alone")
        except OSError as error:
            errors.append(f"{before.path}: {error.strerror}")
        except PreflightError as error:
            errors.append(str(error))
    return errors


def replace_file(path: Path, data: bytes) -> None:
    """Write in one step. A file that exists keeps its mode, and its owner where that is allowed."""
    draft = path.with_name(f".preflight-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            with contextlib.suppress(FileNotFoundError):
                old = path.stat()
                with contextlib.suppress(PermissionError):
                    os.fchown(stream.fileno(), old.st_uid, old.st_gid)
                os.fchmod(stream.fileno(), stat.S_IMODE(old.st_mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise PreflightError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
