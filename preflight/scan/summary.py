"""What a run prints."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from preflight.model.results import Status
from preflight.model.words import counted, listed, numbered_lines
from preflight.report import json, markup
from preflight.report.terminal import inert
from preflight.scan.changes import Change
from preflight.scan.folder import Outcome
from preflight.scan.records import QUESTIONS, Results
from preflight.scan.trend import behaviour_totals, totals_of

_Quote = Callable[[str], str]
_MOST_ITEMS = 20
_THEY = {"render": "render", "sync": "sync", "synced": "stay Synced", "upgrade": "upgrade"}


def as_text(outcome: Outcome) -> str:
    blocks = [headline(outcome)]
    for title, items in _sections(outcome, str, str):
        more = [f"and {len(items) - _MOST_ITEMS} more"] * (len(items) > _MOST_ITEMS)
        if items:
            blocks.append("\n".join([f"{title}:", *(inert(f"  {item}") for item in items[:_MOST_ITEMS] + more)]))
    return "\n\n".join(blocks) + "\n"


def as_markdown(outcome: Outcome) -> str:
    lists = (markup.titled_list(title, items) for title, items in _sections(outcome, markup.code, markup.prose))
    return "\n\n".join(["## Chart scan", headline(outcome), *(block for blocks in lists for block in blocks)]) + "\n"


def as_json(outcome: Outcome) -> str:
    results, changes = outcome
    return json.dumps(
        {
            "argocd": results.argocd,
            "totals": totals_of(results)._asdict(),
            **({"behaviour": counts} if (counts := behaviour_totals(results)) else {}),
            **{kind: [change.row() for change in rows] for kind, rows in changes._asdict().items()},
            "errors": [{"subject": subject, "error": error} for subject, error in errors(results)],
        }
    )


def headline(outcome: Outcome) -> str:
    results, (broken, fixed, removed) = outcome
    totals = totals_of(results)
    others = [chart for chart in results.latest if not chart.is_chart and chart.status is not Status.UNCHECKED]
    failing_others = sum(chart.status is Status.FAILS for chart in others)
    unreached = results.unreached
    failing = f"{totals.fails} of {counted(totals.checked, 'chart')} fail ({totals.share})"
    left_out = f", not counting {totals.unchecked} that could not be checked" * bool(totals.unchecked)
    gone = f"{len(removed)} removed, " * bool(removed)
    sentences = [
        f"Argo CD {listed(results.argocd)}: {failing}{left_out}",
        _behaviour(results),
        others and f"Outside charts, {failing_others} of {counted(len(others), 'values file')} fail",
        f"{len(broken)} newly broken, {len(fixed)} newly fixed, {gone}"
        f"{totals.stale} stale, {totals.unchecked} unchecked",
        unreached and f"{len(unreached)} of {counted(len(results.own_sources), 'source')} could not be read",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _behaviour(results: Results) -> str:
    counts = behaviour_totals(results)
    answered = [
        f"{it['ok']} of {it['ok'] + it['fails']} {_THEY[name]}" for name, it in counts.items() if it["ok"] + it["fails"]
    ]
    return f"Installed with their defaults, {listed(answered)}" if answered else ""


def errors(results: Results) -> Iterator[tuple[str, str]]:
    """What this run could not check, and why."""
    for source in results.own_sources:
        if source.error:
            yield str(source.id), source.error
        else:
            yield from dict.fromkeys(
                (f"{chart.name} of {source.id}", error)
                for chart in source.charts
                for error in ([chart.error] if chart.error else chart.hindrances)
            )


def _sections(outcome: Outcome, code: _Quote, prose: _Quote) -> Iterator[tuple[str, list[str]]]:
    def item(change: Change) -> str:
        chart = change.chart
        asked = f"whether it {listed([QUESTIONS[one] for one in change.behaviour])}"
        if not change.argocd:
            return f"{code(chart.title)}, as to {asked}: in {code(str(chart.source_id))}"
        lines = f", {numbered_lines(chart.lines)}" if chart.lines else ""
        place = f"{code(chart.path)}{lines} in {code(str(chart.source_id))}"
        return f"{code(chart.title)} on Argo CD {listed(change.argocd)}: {place}" + f"; also {asked}" * bool(
            change.behaviour
        )

    yield "Newly broken", [item(change) for change in outcome.changes.broken]
    yield "Newly fixed", [item(change) for change in outcome.changes.fixed]
    removed = (change.chart for change in outcome.changes.removed)
    yield "Removed", [f"{code(chart.title)}: {code(chart.path)} in {code(str(chart.source_id))}" for chart in removed]
    unreached = [f"{code(subject)}: {prose(error)}" for subject, error in errors(outcome.results)]
    yield "Not checked this time (any earlier result is kept)", unreached
