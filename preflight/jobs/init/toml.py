"""TOML with comments, in which users' text stays text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

Value = str | Sequence["Value"] | Mapping[str, "Value"]
_WIDTH = 110


def comment(text: str) -> Iterator[str]:
    wrapped = textwrap.wrap(_printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return (f"# {line}" for line in wrapped)


def commented_out(lines: Sequence[str]) -> list[str]:
    return [line if line.startswith("#") else f"# {line}" for line in lines]


def header(*names: str) -> str:
    return f"[{'.'.join(map(_key, names))}]"


def setting(name: str, value: Value) -> list[str]:
    """A list that is too long for a line gets one for each item."""
    line = f"{_key(name)} = {_inline(value)}"
    if len(line) <= _WIDTH or isinstance(value, str | Mapping):
        return [line]
    return [f"{_key(name)} = [", *(f"    {_inline(item)}," for item in value), "]"]


def _inline(value: Value) -> str:
    if isinstance(value, str):
        return '"' + _printable(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(name)} = {_inline(item)}" for name, item in value.items()) + " }"
    return f"[{', '.join(map(_inline, value))}]"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _inline(name)


def _printable(text: str) -> str:
    """TOML cannot hold the bytes of a name that is not UTF-8."""
    whole = text.encode(errors="surrogateescape").decode(errors="replace")
    return "".join(one if one.isprintable() else f"\\U{ord(one):08X}" for one in whole)
