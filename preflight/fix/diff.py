"""Edits as a patch."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

from preflight.fix.plan import edited_files
from preflight.model.files import Edit, SourceFile

_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\udc80-\udcff]')


def unified_diff(edits: Iterable[Edit], folder: Path | None = None, context: int = 3) -> str:
    """A patch that `git apply` takes. Line ends and a UTF-8 BOM are in it as they are in the file.

    Files that lie in `folder` are named from there.
    """
    return "".join(_file_diff(before, after, folder, context) for before, after in edited_files(edits))


def _file_diff(before: SourceFile, after: SourceFile, folder: Path | None, context: int) -> str:
    place = before.local and before.local.resolve()
    path = place.relative_to(folder).as_posix() if place and folder and place.is_relative_to(folder) else before.path
    old, new = _lines(before), _lines(after)
    if len(old) == len(new):
        # Numbering pairs the lines up, and spares difflib a search that is quadratic on repetitive files.
        old, new = ([f"{number}\0{line}" for number, line in enumerate(lines)] for lines in (old, new))
    patch = difflib.unified_diff(old, new, _name("a", path), _name("b", path), n=context)
    lines = (re.sub(r"^(.)\d+\0", r"\1", line) for line in patch)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(file: SourceFile) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", ("\ufeff" if file.bom and file.encoding == "utf-8" else "") + file.text)


def _name(side: str, path: str) -> str:
    def octal(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="surrogateescape"))

    name = f"{side}/{path.lstrip('/')}"
    return f'"{_NEEDS_ESCAPE.sub(octal, name)}"' if _NEEDS_ESCAPE.search(name) else name
