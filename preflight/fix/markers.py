"""Stops a values file from looking like a manifest, by respelling one of the three markers wherever it stands."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from preflight.argocd.releases import Release
from preflight.argocd.repo_server.manifests import MARKERS
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.helm.values import Reading, read_values
from preflight.model.files import Edit, Location, SourceFile
from preflight.model.words import numbered_lines

_LOOK_BACK = 400
_PLAIN_KEY = re.compile(r"(?:^[\s#]*(?:- +)*|[{,] *)([\w./-]*)$")
_OPEN_STRING = re.compile(r"""^[\s#]*(?:- +)*(?:[\w./-]+: +)?(?:"[^"]*|'[^']*)$""")
_EXAMPLE_VALUE = re.compile(r"^[\s#]*(?:- +|[\w./-]+: +)\S*$")
_ESCAPED_COLON, _ESCAPED_IN_JSON = "\\x3a", "\\u003a"
_JSON_START = re.compile(r'\s*\{\s*"')
_COMMENT = re.compile(r"[ \t]*#[# \t]*")
_OPENS_BLOCK = re.compile(r"[:-] +[|>][-+\d]*\s*(?:#.*)?$")
_ROOM_FOR_A_COMMENT = re.compile(r":(?: +(?:[\w./-]+|\{\}|\[\]))?(?=[ \t]*(?:[\r\n]|\Z))")
# Without it, the next person to tidy the file takes the quotes away again.
_WHY_QUOTED = "  # quoted so that Argo CD skips this file"


class MarkerFix(NamedTuple):
    marker: str
    edits: tuple[Edit, ...]

    @property
    def lines(self) -> list[int]:
        return sorted({edit.file.line_of(edit.start) for edit in self.edits})

    @property
    def advice(self) -> str:
        word, replacement = self.marker[:-1], self.edits[0].replacement
        spelling, how = {
            " ": (f"{word} :", "the space hides"),
            _ESCAPED_COLON: (word + _ESCAPED_COLON, "the escape hides"),
            _ESCAPED_IN_JSON: (word + _ESCAPED_IN_JSON, "the escape hides"),
        }.get(replacement, (f"{replacement}:", "the quotes hide"))
        where = numbered_lines(self.lines)
        return f"write  {spelling}  on {where}: {how} the word from Argo CD, and Helm reads the same"


class _Respelling(NamedTuple):
    edit: Edit
    is_awkward: bool = False


def occurrences(file: SourceFile, marker: str) -> list[int]:
    return [match.start() for match in re.finditer(marker, file.text)]


def marker_places(file: SourceFile) -> list[Location]:
    """Where each marker first stands. The rarest comes last, as the fewest lines have to change to be rid of it."""
    firsts = sorted((-file.text.count(marker), file.text.find(marker), len(marker)) for marker in MARKERS)
    return [file.span(start, start + size) for _, start, size in firsts]


def fix_markers(file: SourceFile, reading: Reading, release: Release) -> MarkerFix | None:
    """The edit on the fewest lines after which Argo CD accepts the file and Helm reads the same values.

    The skip marker of Argo CD 3.1 is not used: it would leave the file broken for anyone on an older release.
    """
    strings = _Strings(reading)
    ranked = []
    for marker in MARKERS:
        found = [_respell(file, offset, marker, strings) for offset in occurrences(file, marker)]
        respellings = [respelling for respelling in found if respelling]
        if found and len(respellings) == len(found):
            fix = MarkerFix(marker, tuple(respelling.edit for respelling in respellings))
            is_awkward = any(respelling.is_awkward for respelling in respellings)
            ranked.append(((is_awkward, len(fix.lines), len(fix.edits), -fix.edits[0].start), fix))
    ranked.sort(key=lambda pair: pair[0])
    fixes = (fix for _, bare in ranked for fix in (_explained(bare), bare) if fix)
    return next((fix for fix in fixes if _is_safe(file.edited(fix.edits), file, reading, release)), None)


def _explained(fix: MarkerFix) -> MarkerFix | None:
    """With a comment on the first quoted key whose line has room for one."""
    for file, _, colon, replacement in fix.edits:
        if replacement.startswith('"') and (rest := _ROOM_FOR_A_COMMENT.match(file.text, colon)):
            if _is_in_commented_block(file, file.line_of(colon)):
                return None
            return fix._replace(edits=(*fix.edits, Edit(file, rest.end(), rest.end(), _WHY_QUOTED)))
    return None


def _is_in_commented_block(file: SourceFile, line: int) -> bool:
    """Whoever uncomments such an example would get our comment as a part of its text."""
    depth = None
    for text in map(file.line_text, range(line, 0, -1)):
        if not (lead := _COMMENT.match(text)):
            break
        if lead.end() < len(text) and (depth is None or lead.end() < depth):
            if depth and _OPENS_BLOCK.search(text):
                return True
            depth = lead.end()
    return False


class _Strings:
    """The scalars of a file, by position."""

    def __init__(self, reading: Reading) -> None:
        found: dict[int, Scalar] = {}
        pending: list[Node] = list(reading.documents)
        while pending:
            node = pending.pop()
            if isinstance(node, Scalar):
                if ":" in node.text:
                    found[node.start] = node
            elif isinstance(node, Mapping):
                pending += [part for entry in node.written for part in entry]
            else:
                pending += node.items_at()
        self._found, self._starts = found, sorted(found)

    def around(self, offset: int) -> Scalar | None:
        index = bisect_right(self._starts, offset)
        scalar = self._found[self._starts[index - 1]] if index else None
        if scalar is None or offset >= scalar.end:
            return None
        is_header_comment = scalar.style in ("|", ">") and scalar.file.line_of(offset) == scalar.line
        return None if is_header_comment else scalar


def _respell(file: SourceFile, offset: int, marker: str, strings: _Strings) -> _Respelling | None:
    colon = offset + len(marker) - 1
    escaped = _ESCAPED_IN_JSON if _JSON_START.match(file.text) else _ESCAPED_COLON
    escape, space = Edit(file, colon, colon + 1, escaped), Edit(file, colon, colon, " ")
    if string := strings.around(colon):
        return _Respelling(escape, is_awkward=True) if string.style == '"' else None
    before = file.text[max(file.line_span(file.line_of(offset))[0], offset - _LOOK_BACK) : offset]
    if _OPEN_STRING.match(before) and "#" in before:
        # A string in a commented example. Only between double quotes can it keep its value.
        return _Respelling(escape, is_awkward=True) if before.count('"') == 1 else None
    if file.text[colon + 1 : colon + 2].strip():
        return None if _EXAMPLE_VALUE.match(before) else _Respelling(space)
    if key := _PLAIN_KEY.search(before):
        start = offset - len(key[1])
        return _Respelling(Edit(file, start, colon, f'"{file.text[start:colon]}"'))
    return _Respelling(space)


def _is_safe(edited: SourceFile, file: SourceFile, before: Reading, release: Release) -> bool:
    after = read_values(edited, release.helm_major)
    return (
        file.with_text(file.text).data == file.data
        and after.values is not None
        and before.values is not None
        and after.values.plain() == before.values.plain()
        and argocd_verdict(edited, release).ok is True
    )
