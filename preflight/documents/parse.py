"""Reads the first document of some YAML as sigs.k8s.io/yaml does, for Helm and Kubernetes alike."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from ruamel.yaml import events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.scanner import ScannerError

from preflight.documents.builder import MAX_DEPTH, REFUSED_KEY, Builder, SyntaxProblem
from preflight.documents.characters import first_bad_character
from preflight.documents.dialect import Dialect
from preflight.documents.errors import LEFT_OUT, DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

CONVERTING = "error converting YAML to JSON"
UNMARSHALING = "error unmarshaling JSON: while decoding JSON"
_GO_LINE_BREAK = re.compile("\r\n?|[\n\x85\u2028\u2029]")
# For these the parser notices late, and the fault is where the construct began.
_FAULT_IS_AT_CONTEXT = ("could not find expected ':'", "found unexpected end of stream")


class Parsed(NamedTuple):
    root: Node | None
    end: int
    """The offset at which go-yaml stopped reading."""


class _Rejected(Exception):
    def __init__(self, error: DecodeError, reached: int) -> None:
        self.error, self.reached = error, reached


def parse_yaml(file: SourceFile, start: int = 0, end: int | None = None) -> Parsed:
    return parse_text(file, file.text[start:end], start)


def parse_text(file: SourceFile, text: str, base: int, encoding: str = "utf-8") -> Parsed:
    """Parse `text`, which is what go-yaml is handed for the part of `file` that starts at offset `base`."""
    bad = first_bad_character(text, encoding)
    skipped = int(text.startswith("\ufeff"))
    try:
        parsed = _parse(file, Dialect(text[skipped : bad.offset if bad else None]), base + skipped)
        if not bad or parsed.end - base < bad.seen_from:
            return parsed
    except _Rejected as rejected:
        if not bad or rejected.reached < bad.seen_from:
            raise rejected.error from None
    except PreflightError as error:
        raise PreflightError(f"{file.path}: {error}") from None
    raise DecodeError(f"{CONVERTING}: yaml: {bad.problem}", file.span(base + bad.offset, base + bad.offset + 1))


def go_type_mismatch(node: Node) -> DecodeError:
    """What Go says when it wants a map and finds `node`."""
    value: object = node.value if isinstance(node, Scalar) else []
    found = {list: "array", str: "string", bool: "bool"}.get(type(value), "number")
    return DecodeError(
        f"json: cannot unmarshal {found} into Go value of type map[string]interface {{}}", node.location()
    )


def _parse(file: SourceFile, dialect: Dialect, base: int) -> Parsed:
    while True:
        try:
            return _parse_once(Builder(file, dialect, base))
        except MarkedYAMLError as error:
            if not dialect.repair(str(error.problem), error.problem_mark.index):
                raise _from_c_parser(error, file, base, len(dialect.text)) from None
        except SyntaxProblem as problem:
            line = len(_GO_LINE_BREAK.findall(dialect.text, 0, problem.offset)) if problem.has_line else 0
            at = base + problem.offset
            message = _go_message(problem.problem, line + 1 if line else 0)
            raise _Rejected(DecodeError(message, file.span(at, at + 1)), problem.offset) from None


def _parse_once(builder: Builder) -> Parsed:
    next_event = CParser(builder.dialect.text.encode()).get_event
    next_event()
    start = next_event()
    if type(start) is events.StreamEndEvent:
        return Parsed(None, builder.base + len(builder.dialect.text))
    if start.version not in (None, (1, 1)):
        raise SyntaxProblem(
            "found incompatible YAML document", max(0, builder.dialect.text.find("%YAML")), has_line=False
        )
    root = builder.build(next_event)
    end = next_event().end_mark.index
    if builder.error:
        raise _Rejected(builder.error.within(CONVERTING), end)
    if builder.may_not_fit_json and (error := _json_refusal(root)):
        raise _Rejected(error, end)
    return Parsed(root, builder.base + end)


def _from_c_parser(error: Any, file: SourceFile, base: int, size: int) -> _Rejected:
    mark, context = error.problem_mark, error.context_mark
    # go-yaml counts from 0, adds 1 for scanner errors only, and takes line 0 for "no line".
    go_line = mark.line + isinstance(error, ScannerError) if mark.line else context.line if context else 0
    at_context = context and (error.problem.startswith(_FAULT_IS_AT_CONTEXT) or mark.index >= size)
    at = base + (context if at_context else mark).index
    return _Rejected(DecodeError(_go_message(error.problem, go_line), file.span(at, at + 1)), mark.index)


def _go_message(problem: str, line: int) -> str:
    return f"{CONVERTING}: yaml: {f'line {line}: ' if line else ''}{problem}"


def _json_refusal(root: Node) -> DecodeError | None:
    """What is left after duplicate keys and merges must fit JSON: its keys first, then its numbers and depth."""
    not_finite = too_deep = None
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, Mapping) and REFUSED_KEY in node.entries:
            key = node.entries[REFUSED_KEY].key
            described = "%!s(<nil>), key: <nil>" if key.plain() is None else f"uint64, key: {key.plain():#x}"
            return DecodeError(
                f"{CONVERTING}: unsupported map key of type: {described}, value: {LEFT_OUT}", key.location()
            )
        if isinstance(node, Scalar):
            if isinstance(node.value, float) and not math.isfinite(node.value):
                name = {"inf": "+Inf", "-inf": "-Inf", "nan": "NaN"}[str(node.value)]
                not_finite = DecodeError(f"{CONVERTING}: json: unsupported value: {name}", node.location())
        elif depth > MAX_DEPTH:
            opener = "[" if isinstance(node, Sequence) else "{"
            too_deep = DecodeError(f"{UNMARSHALING}: invalid character '{opener}' exceeded max depth", node.location())
        pending += [(child, depth + 1) for _, child in node.children()]
    return not_finite or too_deep
