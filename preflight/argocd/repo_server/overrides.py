"""`.argocd-source.yaml` and `.argocd-source-APP.yaml`, which change a source from inside its folder."""

from __future__ import annotations

from typing import Any

from preflight.argocd.failures import Cause, Failed
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, Sequence, is_null

FIXED_FIELDS = ("chart", "path", "repoURL", "targetRevision")
_VARIABLES = [{"name": str, "value": str, "code": bool}]
# The Go types that a value is decoded into. Fields that are not listed take anything, or are ignored.
_SHAPE = {
    "helm": {
        "valueFiles": [str],
        "parameters": [{"name": str, "value": str, "forceString": bool}],
        "fileParameters": [{"name": str, "path": str}],
        **dict.fromkeys(("releaseName", "values", "version"), str),
        **dict.fromkeys(("passCredentials", "ignoreMissingValueFiles", "skipCrds"), bool),
    },
    "kustomize": {"images": [str], **dict.fromkeys(("namePrefix", "nameSuffix", "namespace", "version"), str)},
    "directory": {
        "recurse": bool,
        "include": str,
        "exclude": str,
        "jsonnet": {"extVars": _VARIABLES, "tlas": _VARIABLES, "libs": [str]},
    },
}


def override_names(application_name: str) -> tuple[str, str]:
    return ".argocd-source.yaml", f".argocd-source-{application_name}.yaml"


def overridden(source: Node, override: Mapping) -> Node:
    """A JSON merge patch, whose result is decoded over the old source. Nodes keep their places."""
    _check_shape(override, _SHAPE, "")
    entries = {name: entry for name, entry in override.entries.items() if name not in FIXED_FIELDS}
    return _merged(source, Mapping(override.file, override.start, override.end, entries), deletes=False)


def _merged(old: Node | None, new: Node, *, deletes: bool) -> Node:
    """A null removes a key only inside `valuesObject`. Elsewhere the old field outlives the decoding."""
    if isinstance(old, Sequence) and isinstance(new, Sequence) and not deletes:
        # Go decodes each item over the old one at its index, so that an old `forceString` stays.
        items = [_merged(old.get(index), item, deletes=False) for index, item in enumerate(new.items)]
        return Sequence(new.file, new.start, new.end, items)
    if not isinstance(new, Mapping):
        return new
    base = old if isinstance(old, Mapping) else Mapping(new.file, new.start, new.end, {})
    entries = dict(base.entries)
    for name, (key, value) in new.entries.items():
        if not is_null(value):
            entries[name] = Entry(key, _merged(base.get(name), value, deletes=deletes or name == "valuesObject"))
        elif deletes:
            entries.pop(name, None)
    return Mapping(base.file, base.start, base.end, entries)


def _check_shape(node: Node, shape: Any, path: str) -> None:
    if isinstance(shape, dict) and isinstance(node, Mapping):
        for name, child in node.children():
            if name in shape:
                _check_shape(child, shape[name], f"{path}.{name}")
    elif isinstance(shape, list) and isinstance(node, Sequence):
        for item in node.items:
            _check_shape(item, shape[0], path)
    elif not is_null(node) and not (isinstance(node, Scalar) and type(node.value) is shape):
        found = {dict: "object", list: "array", str: "string", bool: "bool"}.get(type(node.plain()), "number")
        raise Failed(Cause.OVERRIDE_FILE, f"json: cannot unmarshal {found} into Go struct field ...{path}", node)
