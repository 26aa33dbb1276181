"""Reads the first document of some YAML as sigs.k8s.io/yaml does, for Helm and Kubernetes alike."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

from ruamel.yaml import events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.scanner import ScannerError

from preflight.documents.builder import MAX_DEPTH, REFUSED_KEY, Builder, Place, SyntaxProblem
from preflight.documents.characters import LINE_BREAK, first_bad_character
from preflight.documents.dialect import Dialect
from preflight.documents.errors import LEFT_OUT, DecodeError
from preflight.documents.faults import true_offset
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence
from preflight.model.errors import PreflightError
from preflight.model.files import Location, SourceFile

CONVERTING = "error converting YAML to JSON"
UNMARSHALING = "error unmarshaling JSON: while decoding JSON"


class Parsed(NamedTuple):
    root: Node | None
    end: int
    """The offset at which go-yaml stopped reading."""


class _CutShort:
    """Input that fails when the parser asks for more than there is."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def read(self, _size: int) -> bytes:
        if not self._data:
            raise EOFError
        data, self._data = self._data, b""
        return data


def parse_yaml(file: SourceFile) -> Parsed:
    return parse_text(file, file.text, 0)


def parse_text(file: SourceFile, text: str, base: int, encoding: str = "utf-8") -> Parsed:
    """Parse `text`, which is what go-yaml is handed for the part of `file` that starts at offset `base`."""
    return _parse_remembered(file, text, base, encoding)


# Helm's reader and Argo CD's are asked one after the other, and for most files they parse the same text.
@lru_cache(maxsize=1)
def _parse_remembered(file: SourceFile, text: str, base: int, encoding: str) -> Parsed:
    return parse_placed(file, text, base.__add__, encoding)


def parse_placed(file: SourceFile, text: str, place: Place, encoding: str = "utf-8") -> Parsed:
    bad = first_bad_character(text, encoding)
    try:
        return _parse(file, Dialect(text[: bad.chunk_start] if bad else text, encoding, is_cut_short=bool(bad)), place)
    except EOFError:
        assert bad
        raise DecodeError(_go_message(bad.problem, 0), _character(file, place(bad.offset))) from None
    except PreflightError as error:
        raise PreflightError(f"{file.path}: {error}") from None


def go_type_mismatch(node: Node) -> DecodeError:
    """What Go says when it wants a map and finds `node`."""
    value: object = node.value if isinstance(node, Scalar) else []
    found = {list: "array", str: "string", bool: "bool"}.get(type(value), "number")
    return DecodeError(
        f"json: cannot unmarshal {found} into Go value of type map[string]interface {{}}", node.location()
    )


def _parse(file: SourceFile, dialect: Dialect, place_given: Place) -> Parsed:
    is_moved = dialect.first or dialect.added
    place = (lambda offset: place_given(dialect.given_offset(offset))) if is_moved else place_given
    while True:
        builder, data = Builder(file, dialect, place), dialect.text.encode()
        try:
            return _parse_once(builder, _CutShort(data) if dialect.is_cut_short else data)
        except MarkedYAMLError as error:
            if not dialect.repair(str(error.problem), error.problem_mark.index):
                raise _from_c_parser(error, builder) from None
        except SyntaxProblem as problem:
            line = len(LINE_BREAK.findall(dialect.text, 0, problem.offset)) if problem.has_line else 0
            message = _go_message(problem.problem, line + 1 if line else 0)
            raise DecodeError(message, _character(file, place(problem.offset))) from None


def _parse_once(builder: Builder, source: bytes | _CutShort) -> Parsed:
    next_event = CParser(source).get_event
    next_event()
    if type(next_event()) is events.StreamEndEvent:
        return Parsed(None, builder.place(len(builder.dialect.text)))
    root = builder.build(next_event)
    end = builder.dialect.empty_collection_after(builder.position) or next_event().end_mark.index
    if builder.error:
        raise builder.error.within(CONVERTING)
    if builder.may_not_fit_json and (error := _json_refusal(root)):
        raise error
    return Parsed(root, builder.place(end))


def _from_c_parser(error: Any, builder: Builder) -> DecodeError:
    dialect, mark, context = builder.dialect, error.problem_mark, error.context_mark
    line, context_line = (dialect.given_line(at.line, at.index) if at else 0 for at in (mark, context))
    # go-yaml counts from 0, adds 1 for scanner errors only, and takes line 0 for "no line".
    go_line = line + isinstance(error, ScannerError) if line else context_line
    noticed, began = builder.place(mark.index), builder.place((context or mark).index)
    fault = true_offset(builder.file, error.problem, noticed, began, builder.last_styled)
    return DecodeError(
        _go_message(dialect.go_wording(error.problem, mark.index), go_line), _character(builder.file, fault)
    )


def _character(file: SourceFile, offset: int) -> Location:
    return file.span(offset, offset + 1)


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
