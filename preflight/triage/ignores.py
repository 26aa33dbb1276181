"""`# preflight: ignore[rule]` comments."""

from __future__ import annotations

import contextlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.tokens import KeyToken, ScalarToken, ValueToken

from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.rules.comments import unused_ignore
from preflight.rules.comments.unused_ignore import Ignore
from preflight.rules.registry import all_rules

_COMMENT = re.compile(r"(?<![^\s#])#[ \t]*preflight:[ \t]*ignore\b(?:[ \t]*\[([^\]\[\r\n]*)\])?")


class _String(NamedTuple):
    """Quoted text, or the lines below the header of a block scalar."""

    start: int
    end: int
    is_block: bool
    has_comments: bool = False


def apply_ignores(
    findings: Iterable[Finding], files: Iterable[SourceFile], report_unused: bool
) -> tuple[list[Finding], int]:
    """The findings that no comment covers, and how many others there were.

    Comments count in any file that a finding points at. Unused ones are reported for `files` only, so pass those whose
    findings are complete.
    """
    found = list(findings)
    complete = {file.path: file for file in files}
    pointed_at = {place.path: place.file for finding in found for place in (finding.location, *finding.related)}
    covering: defaultdict[tuple[str, int, str], list[Ignore]] = defaultdict(list)
    unused: dict[Ignore, None] = {}
    for path, file in (pointed_at | complete).items():
        for ignore in ignores_in(file):
            if ignore.rule in all_rules() and all_rules()[ignore.rule].group == "change":
                continue  # These rules read the comments themselves, and only those that the change adds.
            for line in ignore.lines:
                covering[path, line, ignore.rule].append(ignore)
            if report_unused and path in complete:
                unused[ignore] = None

    kept = []
    for finding in found:
        used = [ignore for path, line in _places(finding) for ignore in covering.get((path, line, finding.rule), ())]
        for ignore in used:
            unused.pop(ignore, None)
        if not used:
            kept.append(finding)
    reports = [report._replace(rule=unused_ignore.ID) for report in unused_ignore.check(unused)]
    return kept + reports, len(found) - len(kept)


def _places(finding: Finding) -> Iterator[tuple[str, int]]:
    yield from ((finding.path, line) for line in finding.lines)
    yield from ((place.path, place.line) for place in finding.related)


def ignores_in(file: SourceFile) -> Iterator[Ignore]:
    if "preflight:" not in file.text:
        return
    strings = list(_strings(file))
    starts = [string.start for string in strings]
    block_ends = {file.line_of(text.start - 1): file.line_of(text.end - 1) for text in strings if text.is_block}
    for match in _COMMENT.finditer(file.text):
        before = bisect_right(starts, match.start())
        if before and match.start() < strings[before - 1].end and not strings[before - 1].has_comments:
            continue
        location = file.span(*match.span())
        last = _next_content_line(file, location.line)
        lines = range(location.line, block_ends.get(last, last) + 1)
        for rule in dict.fromkeys((match[1] or "").replace(",", " ").split() or [""]):
            yield Ignore(location, rule, lines)


def _next_content_line(file: SourceFile, line: int) -> int:
    """`line` itself, or if it is only a comment, the line below the comments that follow it."""
    while line < file.line_count and file.line_text(line).lstrip().startswith("#"):
        line += 1
    return line


def _strings(file: SourceFile) -> Iterator[_String]:
    """The strings that can hold a `#`. A block under `values:` is YAML for Helm, so it has comments."""
    # The scanner refuses unprintable characters; a stand-in of the same length keeps the offsets.
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "?", file.text)
    key, in_key = "", False
    # A Helm template is YAML only so far. After that, whatever looks like a comment is one.
    with contextlib.suppress(YAMLError):
        for token in YAML(typ="safe").scan(text):
            if isinstance(token, KeyToken | ValueToken):
                in_key = isinstance(token, KeyToken)
            elif isinstance(token, ScalarToken):
                key = token.value if in_key else key
                start, end = token.start_mark.index, token.end_mark.index
                if token.style in ("'", '"'):
                    yield _String(start, end, is_block=False)
                elif token.style:
                    body = file.line_span(file.line_of(start))[1]
                    yield _String(body, end, is_block=True, has_comments=key == "values")
