"""Writes edits so that a file is always either the old one or the new one."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.fix.plan import edited_files
from preflight.model.files import Edit
from preflight.system.writing import write_atomically


def write_edits(edits: Iterable[Edit]) -> list[str]:
    """Returns a line for each file that could not be written."""
    errors = []
    for before, after in edited_files(edits):
        try:
            if before.local is None:
                errors.append(f"{before.path}: --fix writes only to local files; --diff shows the edit")
            elif (present := before.local.read_bytes()) == before.data:
                write_atomically(before.local.resolve(), after.data)
            elif present != after.data:  # It is equal where two links lead to one file.
                errors.append(f"{before.path}: changed while it was being checked, so it was left alone")
        except OSError as error:
            errors.append(f"{before.path}: {error.strerror}")
    return errors
