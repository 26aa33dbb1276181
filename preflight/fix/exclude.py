"""Keeps files out of a directory source, by adding to its `directory.exclude`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from preflight.argocd.repo_server.directory import manifest_paths
from preflight.documents.nodes import Mapping, Node, Scalar, is_null, node_from
from preflight.documents.stream import readable_documents
from preflight.model.files import Edit
from preflight.snapshot.applications import RenderedApplication, RenderedSource

_SPECIAL = re.compile(r"[\\*?\[\]{},]")
_ONE_GROUP = re.compile(r"\{([^{}]*)\}")


def extended_pattern(source: RenderedSource, paths: Sequence[str], patterns: Sequence[str] = ()) -> str:
    """The source's `exclude`, with `paths` and `patterns` added."""
    old = source.spec.string_at("directory", "exclude")
    group = _ONE_GROUP.fullmatch(old)
    return any_of([*[group[1] if group else old] * bool(old), *map(literal, paths), *patterns])


def any_of(patterns: Sequence[str]) -> str:
    return patterns[0] if len(patterns) == 1 else f"{{{','.join(patterns)}}}"


def literal(path: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", path)


def exclude_edits(rendered: RenderedApplication, source: RenderedSource, paths: Sequence[str]) -> tuple[Edit, ...]:
    """The edit after which the source reads the same files but for `paths`, and nothing else has changed.

    There is none for a generated Application, since its template serves others too.
    """
    written, tree = source.written, source.tree
    is_generated = written.file.origin or rendered.application.generated_by
    if is_generated or tree is None or source.overrides or not isinstance(written, Mapping):
        return ()
    pattern, old = extended_pattern(source, paths), written.get("directory")
    directory = {**(old.plain() if isinstance(old, Mapping) else {}), "exclude": pattern}
    before, after = (manifest_paths(tree, source.folder, node) for node in (old, node_from(directory, written)))
    edit = _edit(written, json.dumps(pattern, ensure_ascii=False))
    is_safe = after == [path for path in before if path not in paths] and _changes_only(edit, written, directory)
    return (edit,) if is_safe else ()


def _edit(source: Mapping, quoted: str) -> Edit:
    directory, exclude = source.get("directory"), source.get("directory", "exclude")
    if exclude is not None:
        return Edit(source.file, exclude.start, exclude.end, " " * (exclude.start == exclude.end) + quoted)
    if isinstance(directory, Mapping):
        return _add_entry(directory, "exclude", quoted)
    inner = f"{_key(source, 'exclude')}: {quoted}"
    if directory is not None and is_null(directory):
        return Edit(
            source.file, directory.start, directory.end, " " * (directory.start == directory.end) + f"{{{inner}}}"
        )
    return _add_entry(source, "directory", f"{{{inner}}}" if source.flow else f"\n  {inner}")


def _add_entry(mapping: Mapping, name: str, value: str) -> Edit:
    file = mapping.file
    entry = f"{_key(mapping, name)}:{'' if value.startswith(chr(10)) else ' '}{value}"
    if mapping.flow:
        opening = file.text.index("{", mapping.start) + 1
        return Edit(file, opening, opening, entry + ", " * bool(mapping.written))
    own = [
        entry for entry in mapping.written if isinstance(entry.value, Scalar) and entry.value.start > entry.key.start
    ]
    key, last = next((entry for entry in own if entry.key.plain() == "path"), (own or mapping.written)[-1])
    line = file.line_of(max(last.end - 1, key.start))
    end = file.line_span(line)[0] + len(file.line_text(line))
    line_end = re.search(r"\r\n?|\n", file.text)
    new_line = (line_end[0] if line_end else "\n") + " " * (key.location().column - 1)
    return Edit(file, end, end, f"\n{entry}".replace("\n", new_line))


def _key(mapping: Mapping, name: str) -> str:
    """Quoted where its neighbours are, as in JSON."""
    is_quoted = mapping.file.path.endswith(".json") or any(
        getattr(key, "style", "") == '"' for key, _ in mapping.written
    )
    return f'"{name}"' if is_quoted else name


def _changes_only(edit: Edit, source: Mapping, directory: dict[str, Any]) -> bool:
    """An anchor would carry the edit to other places, and then this does not hold."""
    file = source.file
    documents = readable_documents(file)
    expected = [document.plain() for document in documents]
    places = [
        (index, path)
        for index, document in enumerate(documents)
        for path, node in document.walk()
        if _is_same(node, source)
    ]
    if len(places) != 1 or file.with_text(file.text).data != file.data:
        return False
    target = expected[places[0][0]]
    for step in places[0][1]:
        target = target[step]
    target["directory"] = directory
    return [document.plain() for document in readable_documents(file.edited([edit]))] == expected


def _is_same(node: Node, source: Mapping) -> bool:
    return isinstance(node, Mapping) and (node.start, node.end) == (source.start, source.end)
