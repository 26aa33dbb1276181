"""A parameter that reaches the Application as something else than what was written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from preflight.analysis.applicationset_wording import holds_yaml, is_commented_out, once_each
from preflight.argocd.applicationsets.actions import actions
from preflight.argocd.applicationsets.errors import locate
from preflight.argocd.applicationsets.observations import Filled
from preflight.argocd.applicationsets.parameters import go_text, is_unknown
from preflight.argocd.applicationsets.templating import PLACEHOLDER
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Node, Scalar
from preflight.documents.parse import parse_yaml
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion

_PRINTS_AS_IS = {"|", "quote", "squote", "toString", "print"}
_KEY = re.compile(r"[\s-]*+(\S+):\s+")
_LINE_END = re.compile(r"[ \t]*(#|\n|\Z)")
_IDENTIFIER = re.compile(r"version|tag|revision|sha|commit|account|(?-i:Id|ID|\bid|_id)\b", re.IGNORECASE)


class Use(NamedTuple):
    """Braces that print one parameter."""

    offset: int
    name: str
    bare_key: str | None
    """The key, if the braces are its whole value, with no quotes, in a string that is read as YAML."""


def check(expansion: Expansion) -> Iterator[Finding]:
    is_go = expansion.node.is_true("spec", "goTemplate")
    return once_each(
        finding._replace(subject=f"{expansion.name} {use.name}")
        for filled in expansion.observations.filled
        for use in _uses(filled.node.string_at(), is_go, holds_yaml(filled.path))
        if not is_commented_out(filled, use.offset) and (finding := _judge(filled, use, is_go))
    )


@lru_cache(maxsize=1024)
def _uses(text: str, is_go: bool, is_yaml: bool) -> list[Use]:
    spans = [(match.start(), match.end(), match[1].strip(), True) for match in PLACEHOLDER.finditer(text) if not is_go]
    for action in actions(text) if is_go else ():
        paths, others = list(action.root_fields()), [word for word in action.terms if word.text not in _PRINTS_AS_IS]
        if len(paths) == len(others) == 1:
            spans.append((action.start, action.end, ".".join(paths[0]), len(action.terms) == 1))
    uses = []
    for start, end, name, is_alone in spans:
        is_bare = is_yaml and is_alone and _LINE_END.match(text, end)
        key = _KEY.fullmatch(text, text.rfind("\n", 0, start) + 1, start) if is_bare else None
        uses.append(Use(start, name, key[1] if key else None))
    return uses


def _judge(filled: Filled, use: Use, is_go: bool) -> Finding | None:
    parameters, path = filled.parameters, use.name.split(".")
    value = parameters.find(path) if is_go else parameters.values.get(use.name)
    if value is None or is_unknown(value) or (printed := go_text(value)) not in filled.text:
        return None
    written = next(filter(None, (source.get(*path) or source.get(use.name) for source in parameters.inputs)), None)
    if isinstance(written, Scalar) and printed != go_text(written.value):
        message = f"The generator has a parameter {use.name} of its own, which replaces this one"
        return _at_input(written, filled, use, message, "rename it, or set `pathParamPrefix` on a git generator")
    if isinstance(value, dict) or (isinstance(value, list) and len(value) > 1):
        message = (
            f".{use.name} is a {'map' if isinstance(value, dict) else 'list'}, which Go prints as {printed[:4]}...]"
        )
        fix = "write {{ .path.path }}" if path[-1] == "path" else f"write {{{{ toJson .{use.name} }}}}"
        return Finding(Severity.WARNING, locate(filled.node, use.offset), message, fix=fix)
    if isinstance(written, Scalar) and (written.value is None or _matters(written.text, written.value, use)):
        message = f"{use.name} is written {written.text or 'empty'}, but the template gets {printed}"
        return _at_input(written, filled, use, message, "put the value in quotes")
    if use.bare_key and isinstance(value, str) and _matters(value, reread := _as_yaml(value), use):
        message = f'Without quotes, "{value}" is read again as YAML and becomes {go_text(reread)}'
        related = ((written or parameters.origin).location("a string here"),)
        fix = "put the braces in quotes"
        return Finding(Severity.WARNING, locate(filled.node, use.offset), message, related=related, fix=fix)
    return None


def _matters(text: str, value: Any, use: Use) -> bool:
    """Whether `value` is not what was meant by `text`. A number that is used as a number may be spelt in any way."""
    if not isinstance(value, bool | int | float):
        return False
    if go_text(value) == text.lower():
        return False
    if isinstance(value, bool):
        return bool(re.search(r"country|region|lang|locale|name|env", use.name, re.IGNORECASE))
    is_octal = bool(re.match(r"0\d", text))
    return use.bare_key is None or is_octal or bool(_IDENTIFIER.search(f"{use.name} {use.bare_key}"))


@lru_cache(maxsize=1024)
def _as_yaml(text: str) -> Any:
    if not re.fullmatch(r"[\w.+-]{1,40}", text):
        return text
    try:
        root = parse_yaml(SourceFile("", text.encode())).root
    except DecodeError:
        return text
    return root.plain() if root else text


def _at_input(written: Node, filled: Filled, use: Use, message: str, fix: str) -> Finding:
    related = (locate(filled.node, use.offset)._replace(label="used here"),)
    return Finding(Severity.WARNING, written.location(), message, related=related, fix=fix)
