"""Keys that are written twice in one map."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import is_as_written
from preflight.documents.builder import is_merge_key
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, is_null
from preflight.documents.scalars import json_key


def repeated_keys(mapping: Mapping) -> Iterator[tuple[str, Entry, Entry]]:
    """Each entry that replaces an earlier one, after its name and that earlier one."""
    seen: dict[str | None, Entry] = {}
    for entry in () if is_as_written(mapping) else mapping.written:
        if isinstance(entry.key, Scalar) and not is_merge_key(entry.key):
            name = json_key(entry.key.value)
            if earlier := seen.get(name):
                yield name or "", earlier, entry
            seen[name] = entry


def loses_something(earlier: Node, later: Node) -> bool:
    """An empty placeholder, or what the later value repeats, is no loss."""
    if is_null(earlier) or earlier.plain() in ("", [], {}):
        return False
    if isinstance(earlier, Mapping) and isinstance(later, Mapping):
        pairs = ((child, later.get(name)) for name, child in earlier.children())
        return any(other is None or loses_something(child, other) for child, other in pairs)
    return bool(earlier.plain() != later.plain())
