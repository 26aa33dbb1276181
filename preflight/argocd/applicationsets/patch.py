"""`templatePatch`, a strategic merge patch of the generated Application."""

from __future__ import annotations

import re

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.decoding import decoded
from preflight.argocd.applicationsets.errors import GenerationError, wrapped
from preflight.argocd.applicationsets.lines import generated_file
from preflight.argocd.applicationsets.scope import Scope
from preflight.documents.errors import DecodeError
from preflight.documents.go_json import JsonReader
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Scalar, Sequence, is_null, node_from
from preflight.documents.parse import CONVERTING, parse_yaml

_UNKNOWN_STRUCTURE = re.compile(rf"^[ \t-]*{UNKNOWN}|:[ \t]*{UNKNOWN}[ \t]*\n[ \t]*{UNKNOWN}", re.MULTILINE)
_NAMES_AN_ENTRY = ("", "name", "repoURL", "path", "chart", "ref", "group", "kind")


def patched(application: Node, template: Scalar, text: str, scope: Scope) -> Node:
    """`text` is the `template` of the patch with the parameters put in."""
    try:
        if _UNKNOWN_STRUCTURE.search(text):
            return _blurred(application, template)
        patch = _read(template, text, scope)
    except GenerationError:
        if UNKNOWN not in text:
            raise
        return _blurred(application, template)
    if patch is None or is_null(patch):
        return application
    project = application.get("spec", "project")
    if patch.get("spec", "project") and patch.string_at("spec", "project") != application.string_at("spec", "project"):
        scope.observations.ignore(patch.key_at("spec", "project"), "`templatePatch` cannot change the project")
    with wrapped("error while applying templatePatch"):
        result = _merge(application, patch, (), scope)
    # Go's struct always has these two. If the patch deletes them, that is where the Application breaks.
    for path in (("spec",), ("spec", "destination")):
        if result.get(*path) is None:
            result = replaced(result, path, node_from({}, patch.key_at(*path) or patch.key_at("spec") or patch))
    return replaced(result, ("spec", "project"), project)


def replaced(node: Node, path: tuple[str, ...], value: Node | None) -> Mapping:
    """A copy with `value` at `path`; with nothing there for None."""
    entries, name = dict(node.entries_at()), path[0]
    if len(path) > 1:
        value = replaced(node.get(name) or node_from({}, node), path[1:], value)
    if value is None:
        entries.pop(name, None)
    else:
        entries[name] = Entry(node.key_at(name) or node_from(name, value), value)
    return Mapping(node.file, node.start, node.end, entries)


def _read(template: Scalar, text: str, scope: Scope) -> Node | None:
    file = generated_file(template, text)
    try:
        root = JsonReader(file, text).read() if text.lstrip().startswith("{") else parse_yaml(file).root
    except DecodeError as error:
        raise GenerationError(
            f"error while converting template to json: {str(error).removeprefix(f'{CONVERTING}: ')}", error.location
        ) from None
    with wrapped("invalid templatePatch"):
        return root and decoded(root, "Application", scope, ("templatePatch",))


def _blurred(application: Node, template: Scalar) -> Node:
    """For a patch whose shape is not known: UNKNOWN in each part of the spec that it may touch."""
    words = set(re.findall(r"\w+", template.text))
    touches_all = not words & {"spec", "metadata"} or bool(re.search(r"spec:\s*\{\{[^}]*to(Yaml|Json)", template.text))
    if touches_all or words & {"source", "sources"}:
        application = replaced(application, ("spec", "sources"), None)
        application = replaced(
            application, ("spec", "source"), node_from({"repoURL": UNKNOWN, "path": UNKNOWN}, template)
        )
    if touches_all or "destination" in words:
        destination = node_from({"server": UNKNOWN, "namespace": UNKNOWN}, template)
        application = replaced(application, ("spec", "destination"), destination)
    return application


def _repeats(later: Node | None, earlier: Node, key: str = "") -> bool:
    """Whether all of `earlier` is written again. An entry may gain fields, and change those that do not name it."""
    if later is None or is_null(earlier):
        return is_null(earlier)
    if isinstance(earlier, Sequence):
        return all(any(_repeats(new, old) for new in later.items_at()) for old in earlier.items)
    if isinstance(earlier, Mapping):
        return all(_repeats(later.get(name), value, name) for name, value in earlier.children())
    return key not in _NAMES_AN_ENTRY or later.plain() == earlier.plain()


def _merge(original: Node | None, patch: Node, path: KeyPath, scope: Scope) -> Node:
    if path == ("metadata", "finalizers") and isinstance(original, Sequence) and isinstance(patch, Sequence):
        items = {item.string_at(): item for item in patch.items + original.items}
        return Sequence(patch.file, patch.start, patch.end, list(items.values()))
    if not isinstance(patch, Mapping):
        return patch
    directive = patch.string_at("$patch")
    base = original if isinstance(original, Mapping) and directive not in ("replace", "delete") else None
    entries = dict(base.entries) if base else {}
    for name, (key, value) in patch.entries.items() if directive != "delete" else ():
        earlier = entries[name].value if name in entries else None
        if "valuesObject" in path and type(earlier) is type(value) and not isinstance(value, Scalar):
            raise GenerationError(f'unable to find api field in struct RawExtension for the json field "{name}"', key)
        if is_null(value) or name == "$patch":
            if earlier and value.end == value.start:
                scope.observations.emptied[*path, name] = entries[name].key, key
            entries.pop(name, None)
        else:
            merged = _merge(earlier, value, (*path, name), scope)
            if isinstance(earlier, Sequence) and not _repeats(merged, earlier):
                scope.observations.replaced_lists.setdefault((*path, name), []).append((entries[name].key, key))
            entries[name] = Entry(entries[name].key if earlier and merged.file is earlier.file else key, merged)
    place = base or patch
    return Mapping(place.file, place.start, place.end, entries)
