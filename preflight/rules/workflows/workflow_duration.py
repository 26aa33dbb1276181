"""A length of time that its field's grammar refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null
from preflight.model.files import Edit
from preflight.model.findings import Finding, Severity
from preflight.workflows.controllers import text_of
from preflight.workflows.duration_fields import DELETE_DELAY, IGNORED, NO_CONFIG, UNDECODABLE, Field, Use
from preflight.workflows.durations import Grammar, nanoseconds, respelled
from preflight.workflows.inventory import Inventory
from preflight.workflows.placing import Change, edits_of
from preflight.workflows.specs import has_placeholder

_SCHEMA = (
    "the published JSON schema of v3.5.0 to v3.5.10 asks for {duration: ...}, and that schema is what is wrong: "
    "no version accepts an object"
)
_GAP = re.compile(r"[ \t]*:([ \t]++#[^\r\n]*+)?\s*")
_INTEGERS = (Grammar.SECONDS, Grammar.SECONDS_OR_DIGITS)


def check(inventory: Inventory) -> Iterator[Finding]:
    for use in inventory.durations:
        effects = [_effect(use, field) for field in use.readings]
        if not any(effects):
            continue
        field, effect = next(pair for pair in zip(use.readings, effects, strict=True) if pair[1])
        is_certain = all(effects) and set(effects) != {IGNORED}
        notes = [_SCHEMA] if field.path == DELETE_DELAY and isinstance(use.value, Mapping) else []
        if len(set(effects)) > 1:
            notes.append(f"that is so before v3.5.11; from then on {effects[-1] or 'it is accepted'}")
        spelling = _spelling(use, field.grammar)
        yield Finding(
            Severity.ERROR if is_certain else Severity.WARNING,
            use.key.location(f"wants {field.grammar.value}"),
            f"{field.path} cannot be {_described(use.value)}: {effect}",
            other_lines=_inner_lines(use),
            app=use.application,
            fix=f"write  {text_of(use.key)}: {spelling}" if spelling else f"write {field.grammar.value}",
            edits=_edits(use, spelling) if spelling else (),
            notes=tuple(notes),
            subject=f"{use.owner} {field.path}",
        )


def _effect(use: Use, field: Field) -> str:
    """What goes wrong; "" if nothing does."""
    node, undecodable = use.value, NO_CONFIG if use.in_config else UNDECODABLE
    if not isinstance(node, Scalar):
        return undecodable
    text = text_of(node)
    if is_null(node) or text == "" or has_placeholder(text):
        return ""
    if not isinstance(node.value, str):
        if field.grammar in _INTEGERS:
            return "" if not isinstance(node.value, bool) and node.value == int(node.value or 0) else undecodable
        # The config's YAML decoder turns a number into a string for a field that is one. The API server does not.
        if not (use.in_config and field.is_text):
            return undecodable
    if nanoseconds(text, field.grammar) is not None:
        return ""
    return field.effect if field.is_text else undecodable


def _described(node: Node) -> str:
    if not isinstance(node, Scalar):
        return "a list" if isinstance(node, Sequence) else "an object"
    return f'"{short(node.text)}"' if isinstance(node.value, str) else f"the unquoted {short(text_of(node))}"


def _inner(use: Use) -> Node:
    """The value in `{duration: 30s}`, or else the value itself."""
    return (use.value.get("duration") if len(use.value.entries_at()) == 1 else None) or use.value


def _inner_lines(use: Use) -> tuple[int, ...]:
    place, inner = use.key.location(), _inner(use).location()
    return (inner.line,) if inner.path == place.path and inner.line > place.line else ()


def _spelling(use: Use, grammar: Grammar) -> str:
    """The same length of time as YAML that the field takes; "" if there is none, or if the unit would be a guess."""
    node = _inner(use)
    text = text_of(node)
    counts_seconds = any(field.grammar in (Grammar.GO_OR_SECONDS, *_INTEGERS) for field in use.readings)
    if text.isdigit() and text.strip("0") and not counts_seconds and use.readings[0].path != DELETE_DELAY:
        return ""
    if not isinstance(node, Scalar) or (not isinstance(node.value, str) and text != str(node.value)):
        return ""
    if not text.lstrip("+-").isdigit() and text and nanoseconds(text, grammar) is not None:
        return text
    spelled = respelled(text, grammar) if text else None
    return "" if spelled is None else str(spelled)


def _edits(use: Use, spelling: str) -> tuple[Edit, ...]:
    key, value, inner = use.key, use.value, _inner(use)
    file = key.file
    # An alias, an anchor or a tag ties the value to something else. A value from --set is typed in another form.
    if not (value.file is inner.file is file and key.end < value.start <= inner.start and isinstance(inner, Scalar)):
        return ()
    before, typed = file.text[key.end : inner.start], file.text[inner.start : inner.end]
    if typed != f"{inner.style}{inner.text}{inner.style}" or re.search(r"[&!*<]", re.sub("#.*", "", before)):
        return ()
    new = spelling if spelling.isdigit() else f"{inner.style}{spelling}{inner.style}"
    if inner is value:
        return edits_of(file, [Change(value.start, value.end, new)])
    if isinstance(value, Mapping) and len(value.written) == 1 and "#" not in file.text[value.start : value.end]:
        if gap := _GAP.fullmatch(file.text, key.end, value.start):
            return edits_of(file, [Change(key.end, value.end, f": {new}{gap[1] or ''}")])
        # Lines of comment stay where they are, and the value below them.
        return edits_of(file, [Change(value.start, value.end, new)])
    return ()
