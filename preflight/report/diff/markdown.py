"""The diff for a pull request's comment or a job's summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from preflight.diff.entries import Block, Entry, entries
from preflight.diff.results import Cause, DiffResult, Effect
from preflight.model.words import counted
from preflight.report.diff import wording
from preflight.report.diff.rows import block_rows
from preflight.report.markup import block as fenced
from preflight.report.markup import code, prose

COMMENT_BYTES = 65_000
"""GitHub refuses a comment of more than 65,536 characters."""

_CLOSING_BYTES = 400
_MOST_NAMES = 150
_MOST_OPEN_NAMES = 6
_MOST_CAUSES = 5
_MOST_REASONS = 10
_MOST_ROWS = 50
_MOST_OPEN_BLOCKS = 3


class _Files(NamedTuple):
    paths: Mapping[str, str]
    link: str

    def place(self, cause: Cause) -> str:
        path = self.paths.get(cause.path, cause.path)
        text = code(wording.place(cause._replace(path=path)))
        if not self.link or cause.is_removed:
            return text
        return f"[{text}]({self.link}/{quote(path, errors='surrogateescape')}#L{cause.line})"


def render(result: DiffResult, limit: int = COMMENT_BYTES, *, link: str = "") -> str:
    """The gravest first, for as long as they fit in `limit` bytes. `link` is the address of the repository's files."""
    found = entries(result)
    sections = [f"## {wording.headline(result)}", _summary(result, found), *filter(None, [wording.folds(result)])]
    room = limit - _CLOSING_BYTES - _size(*sections)
    remarks = list(_remarks(result))
    while remarks and _size(*remarks) > room // 3:
        remarks.pop()
    room -= _size(*remarks)
    for index, entry in enumerate(found):
        # One large entry must leave room for those after it.
        share = max(room // min(len(found) - index, 3), min(room, 4000))
        if not (section := _entry(entry, share, _Files(result.repository_paths, link))):
            remarks.append(_left_out(found[index:]))
            break
        remarks.append(section)
        room -= _size(section)
    return "\n\n".join([*sections[:2], *remarks, *sections[2:]]) + "\n"


def _summary(result: DiffResult, found: list[Entry]) -> str:
    effects = " · ".join(f"**{effect.label}:** {number}" for effect, number in wording.effects(found))
    return "\n\n".join(filter(None, [wording.totals(result), effects]))


def _remarks(result: DiffResult) -> Iterator[str]:
    yield from (f"**Error:** {prose(error)}" for error in result.errors[:_MOST_REASONS])
    reasons = wording.unchecked(result)
    for reason, names in islice(reasons.items(), _MOST_REASONS):
        yield f"**Cannot be compared:** {_names(names, _MOST_OPEN_NAMES)}. {prose(reason)}"
    if rest := sum(map(len, islice(reasons.values(), _MOST_REASONS, None))):
        yield f"**Cannot be compared:** {counted(rest, 'more Application')}."
    yield from (f"Note: {prose(notice)}" for notice in result.notices[:_MOST_REASONS])


def _entry(entry: Entry, room: int, files: _Files) -> str:
    """Nothing if not even its heading fits."""
    heading = f"### {entry.effect.label.capitalize()}: {prose(wording.title(entry))}"
    opening = [heading, *_causes(entry.causes, files), *_applications(entry, _MOST_NAMES)]
    if _size(*opening) > room // 2:
        opening = [
            heading,
            *_causes(entry.causes[:1], files._replace(link="")),
            *_applications(entry, _MOST_OPEN_NAMES),
        ]
    if (room := room - _size(*opening) - 200) < 0:
        return ""
    parts: list[str] = []
    for block in entry.blocks:
        versions = (_block(block, len(entry.blocks) > 1, rows) for rows in (_MOST_ROWS, 10, 0))
        if (part := next((text for text in versions if _size(text) <= room), None)) is None:
            break
        parts.append(part)
        room -= _size(part)
    missing = len(entry.blocks) - len(parts)
    shown = max(_MOST_OPEN_BLOCKS, sum(block.effect < Effect.UPDATED for block in entry.blocks))
    if len(parts) > shown + 1:
        parts[shown:] = [_details(counted(len(parts) - shown, "more change"), parts[shown:])]
    parts += [f"{counted(missing, 'more change')} of this entry did not fit here."] * bool(missing)
    return "\n\n".join([*opening, *parts])


def _causes(causes: list[Cause], files: _Files) -> Iterator[str]:
    places = [files.place(cause) for cause in causes[:_MOST_CAUSES]]
    if len(causes) == 1 and causes[0].text:
        yield f"Caused by {places[0]}: {code(causes[0].text)}"
    elif causes:
        more = f" and {counted(len(causes) - _MOST_CAUSES, 'more line')}" if len(causes) > _MOST_CAUSES else ""
        yield f"Caused by {', '.join(places)}{more}"


def _applications(entry: Entry, most: int) -> Iterator[str]:
    keys = entry.applications
    lines = [
        f"{_names(names, most)}{f' ({code(environment)})' * bool(environment)}"
        for environment, names in wording.by_environment(keys).items()
    ]
    if len(keys) > _MOST_OPEN_NAMES:
        yield _details(f"In {counted(len(keys), wording.noun(keys))}", lines)
    else:
        yield f"In the {wording.noun(keys)}{'s' * (len(keys) > 1)} {'; '.join(lines)}"


def _block(block: Block, is_titled: bool, most_rows: int) -> str:
    title = [f"**{prose(wording.subject(block))}** ({block.effect.label})."] * is_titled
    parts = [" ".join([*title, *map(prose, wording.outcomes(block))])]
    rows = list(block_rows(block))
    lines = [f"@@ {text} @@" if sign == "@" else f"{sign} {text}" for sign, text in rows[:most_rows]]
    if lines:
        lines += [f"  and {counted(len(rows) - len(lines), 'more line')}"] * (len(rows) > len(lines))
        parts.append(fenced("diff", lines) if block.fields else _details("Manifest", [fenced("diff", lines)]))
    return "\n\n".join(filter(None, parts))


def _left_out(rest: list[Entry]) -> str:
    effects = ", ".join(f"{effect.label}: {n}" for effect, n in sorted(Counter(it.effect for it in rest).items()))
    return f"{counted(len(rest), 'more change')} did not fit here ({effects}). The HTML report has them all."


def _names(names: Sequence[str], most: int) -> str:
    return ", ".join(map(code, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")


def _details(summary: str, parts: list[str]) -> str:
    """`summary` is HTML, and so holds none of the user's text."""
    return "\n\n".join([f"<details><summary>{summary}</summary>", *parts, "</details>"])


def _size(*sections: str) -> int:
    return sum(len(section.encode()) + 2 for section in sections)
