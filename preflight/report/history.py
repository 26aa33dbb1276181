"""When a file began to fail, for people and for programs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from preflight.bisect.history.origin import Answer, Origin
from preflight.jobs.bisect.history import HistoryResult
from preflight.model.words import counted, listed, shortened
from preflight.report import bisection
from preflight.report.excerpts import Style
from preflight.report.terminal import inert
from preflight.report.text import labelled

_MOST_LINES = 20
_AROUND = 2


def fields(result: HistoryResult) -> dict[str, Any]:
    added = [line._asdict() for line in result.origin.added_lines]
    return bisection.fields(result.bisection) | {"history": result.origin._asdict() | {"added_lines": added}}


def render(result: HistoryResult, *, colour: bool = False) -> str:
    now, origin, style = bisection.render(result.bisection, colour=colour), result.origin, Style(colour)
    if origin.answer is Answer.PASSES:
        return now
    lines = [style(inert(_headline(origin)), None, "bold")]
    for label, fact in _facts(origin):
        lines += labelled(label, fact, style) if fact else ()
    return f"{now}\n" + "\n".join([*lines, *_added(origin, style)]) + "\n"


def _headline(origin: Origin) -> str:
    when = f"commit {origin.commit}" if origin.commit else f"version {origin.first_bad_version}"
    return {
        Answer.FOUND: f"It began to fail at {when}",
        Answer.ALWAYS: f"It has failed from the start, at {when}",
        Answer.UNCOMMITTED: "It began to fail with a change that is not committed",
        Answer.SHALLOW: f"This shallow clone hides the answer: the file fails as far back as {origin.oldest_seen}",
    }[origin.answer]


def _facts(origin: Origin) -> Iterator[tuple[str, str | None]]:
    if origin.answer is Answer.SHALLOW:
        yield "fix", "run `git fetch --unshallow`, and try again"
    if origin.commit:
        yield "commit", f"{origin.subject} ({origin.author}, {str(origin.date)[:10]})"
        yield "parent", origin.parent
        yield "file", origin.path
        yield "it also changed", listed([path for path in origin.changed if path != origin.path])
        yield "first bad version", origin.first_bad_version or (origin.chart_version and "none has shipped it yet")
    yield "last good version", origin.last_good_version
    yield "could not be judged, so it may have begun at", listed(origin.skipped)


def _added(origin: Origin, style: Style) -> Iterator[str]:
    added = origin.added_lines
    if not added:
        return
    causes = [line.line for line in added if line.is_cause][:_MOST_LINES]
    near = [line for line in added if any(abs(line.line - cause) <= _AROUND for cause in causes)]
    shown = added if len(added) <= _MOST_LINES else (near or added)[:_MOST_LINES]
    part = f", {len(shown)} of them shown" if len(shown) < len(added) else ""
    yield from labelled("added", counted(len(added), "line") + part + " (> marks a cause)" * bool(causes), style)
    for line, text, is_cause in shown:
        gutter = style(f"{'>' if is_cause else ' ':>3}{line:>5} +", "red" if is_cause else "blue")
        yield f"{gutter} {inert(shortened(text, 140))}".rstrip()
