"""A job summary or a pull request's comment."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.results import CheckResult
from preflight.model.words import counted
from preflight.report import review, unchecked
from preflight.report.markup import block, code, prose, titled_list
from preflight.report.masking import masker_for

SUMMARY_BYTES = 1_000_000
"""GitHub drops a summary of more than 1 MiB whole."""

_CLOSING_BYTES = 200
_MOST_MESSAGES = 5


def render(result: CheckResult, limit: int = SUMMARY_BYTES) -> str:
    """Whole sections, the worst first, for as long as they fit in `limit` bytes."""
    sections = list(_sections(result))
    room = limit - _CLOSING_BYTES
    for index, section in enumerate(sections):
        room -= len(section.encode()) + 2
        if room < 0:
            sections[index:] = [f"{counted(len(sections) - index, 'more section')} did not fit here."]
            break
    return "\n\n".join(sections) + "\n"


def _sections(result: CheckResult) -> Iterator[str]:
    yield f"## {review.headline(result)}"
    findings = review.worst_first(result)
    yield from titled_list("Could not be checked", [prose(error) for error in result.errors])
    serious = [finding for finding in findings if finding.severity is not Severity.NOTE]
    if shares := review.shares(serious):
        yield from _by_rule(shares)
    else:
        yield from map(_finding, serious)
    yield from titled_list("Fixed", [_item(finding) for finding in result.fixed])
    yield from titled_list("Unchecked", [_unchecked(group) for group in unchecked.groups(result)])
    yield from titled_list("Notes", [_item(finding) for finding in findings if finding.severity is Severity.NOTE])
    yield from titled_list("About this run", [prose(notice) for notice in result.notices])
    if result.suppressed:
        yield f"Not shown: {counted(result.suppressed, 'old or ignored finding')}."


def _by_rule(shares: list[review.Share]) -> Iterator[str]:
    rows = (f"| {share.size} | {share.whole[0].severity} | {code(share.whole[0].rule)} |" for share in shares)
    yield "\n".join(["| Findings | Severity | Rule |", "|--:|---|---|", *rows])
    for share in shares:
        yield from map(_finding, share.whole)
        items = [*map(_item, share.brief), *[f"and {share.left_out} more"] * bool(share.left_out)]
        yield from titled_list(f"More of {code(share.whole[0].rule)}", items)


def _unchecked(group: unchecked.Group) -> str:
    supply = f" To check {'it' if group.size == 1 else 'them'}, {prose(group.reason.supply or '')}."
    told = list(group.names_by_message.items())
    items = [f"{review.names([*map(code, names)])}: {prose(message)}" for message, names in told[:_MOST_MESSAGES]]
    rest = sum(len(names) for _, names in told[_MOST_MESSAGES:])
    cause = group.reason.cause
    title = f"**{cause[0].upper()}{cause[1:]}** ({group.size}).{supply if group.reason.supply else ''}"
    return "\n  - ".join([title, *items, *[f"and {rest} more"] * bool(rest)])


def _item(finding: Finding) -> str:
    item = f"{code(finding.rule)} at {code(review.place(finding.location))}: {prose(finding.message)}"
    return item + "".join(f" ({reached})" for reached in _reach(finding))


def _reach(finding: Finding) -> Iterator[str]:
    if reached := review.reach(finding):
        yield f"{reached[0]}: {review.names([code(title) for title in reached[1]])}"


def _finding(finding: Finding) -> str:
    parts = [
        f"### {finding.severity.capitalize()}: {code(finding.rule)} at {code(review.place(finding.location))}",
        prose(finding.message),
        block("text", _excerpt(finding)),
        *_reach(finding),
    ]
    if finding.tool_error:
        parts += [f"{prose(finding.tool or 'The tool')} says:", block("text", finding.tool_error.splitlines())]
    if finding.fix:
        parts.append(f"**Fix:** {prose(finding.fix)}")
    if patch := finding.edits and masker_for(finding).patch(finding.edits):
        parts.append(block("diff", re.split(r"\r?\n", patch.rstrip("\r\n"))))
    for first, *quoted in (note.split("\n") for note in finding.notes):
        parts += [f"Note: {prose(first)}", *[block("text", quoted)] * bool(quoted)]
    return "\n\n".join(parts)


def _excerpt(finding: Finding) -> Iterator[str]:
    by_file: dict[str, dict[int, Location]] = {}
    for location in review.places(finding):
        shown = by_file.setdefault(review.repository_path(location.file), {})
        if location.label or location.line not in shown:
            shown[location.line] = location
    for path, locations in by_file.items():
        yield f"--> {path}"
        for line, location in sorted(locations.items()):
            yield f"{line:>5} | {location.text}"
            if location.label:
                yield f"      = {location.label}"
