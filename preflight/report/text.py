"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.keys import CHART
from preflight.model.results import CheckResult, Status
from preflight.model.words import counted, listed, shortened
from preflight.report import review, unchecked
from preflight.report.excerpts import Style, excerpt
from preflight.report.terminal import inert

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_MOST_LINES = 8
_MOST_NAMES = 3
_MOST_MESSAGES = 3
_BRIEF_CHARACTERS = 120
_SENTENCE_CHARACTERS = 1000


def render(result: CheckResult, *, notes: bool = False, colour: bool = False, full: bool = False) -> str:
    style = Style(colour)
    shown = [finding for finding in review.worst_first(result) if notes or finding.severity is not Severity.NOTE]
    shares = [] if full else review.shares(shown)
    blocks = [block for share in shares for block in _share(share, style)]
    blocks = blocks or [list(_finding(finding, style)) for finding in shown]
    blocks.append([_fixed(finding, style) for finding in result.fixed if notes or finding.severity.rank < 2])
    blocks += [list(_unchecked(group, result.errors, style, full)) for group in unchecked.groups(result)]
    blocks.append([f"{style('notice:', 'cyan', 'bold')} {inert(notice)}" for notice in result.notices])
    blocks.append(list(_counts(shares, style)))
    blocks.append(list(_summary(result, shown, style, is_cut=any(share.brief for share in shares))))
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def labelled(label: str, text: str, style: Style) -> Iterator[str]:
    """Text that may have several lines, under one label."""
    first, *rest = shortened(text, _SENTENCE_CHARACTERS).strip().split("\n")
    yield f"  {style(f'{inert(label)}:', None, 'bold')} {inert(first)}"
    yield from (f"    {inert(line)}" for line in rest if line.strip())


def _finding(finding: Finding, style: Style) -> Iterator[str]:
    colour = _COLOURS[finding.severity]
    yield f"{_title(finding, style)}: {style(inert(finding.message), None, 'bold')}"
    yield _arrow(finding.location._replace(label=""), style)
    others = [line for line in finding.lines if line != finding.line][:_MOST_LINES]
    yield from excerpt([finding.location, *(Location(finding.location.file, line) for line in others)], style, colour)
    for location in finding.related[:_MOST_LINES]:
        is_change = location == finding.introduced_at and not location.label
        yield _arrow(location._replace(label="the change adds this line") if is_change else location, style)
    label, titles = review.reach(finding) or ("", [])
    is_said = len(titles) == 1 and any(f'"{titles[0]}"' in place.label for place in finding.related)
    if titles and not is_said:
        yield from labelled(label, listed(titles), style)
    if finding.tool_error:
        yield from labelled(f"{finding.tool or 'The tool'} says", finding.tool_error, style)
    if finding.fix:
        yield from labelled("fix", finding.fix, style)
    for note in finding.notes:
        yield from labelled("note", note, style)


def _arrow(location: Location, style: Style) -> str:
    return f"  {style('-->', 'blue')} {inert(f'{location.path}:{location.line}   {location.label}')}".rstrip()


def _fixed(finding: Finding, style: Style) -> str:
    return f"{style(f'fixed[{finding.rule}]', 'green', 'bold')}: {inert(f'{finding.path}:{finding.line}')}"


def _share(share: review.Share, style: Style) -> Iterator[list[str]]:
    yield from (list(_finding(finding, style)) for finding in share.whole)
    if share.brief:
        lines = (f"  {one.path}:{one.line}: {shortened(one.message, _BRIEF_CHARACTERS)}" for one in share.brief)
        title = f"{_title(share.whole[0], style)}: {share.size - len(share.whole)} more"
        yield [title, *map(inert, lines), *[f"  and {share.left_out} more"] * bool(share.left_out)]


def _counts(shares: list[review.Share], style: Style) -> Iterator[str]:
    for share in shares:
        yield f"{share.size:>5} {_title(share.whole[0], style)}"


def _title(finding: Finding, style: Style) -> str:
    return style(f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity], "bold")


def _unchecked(group: unchecked.Group, errors: Collection[str], style: Style, full: bool) -> Iterator[str]:
    label = style("unchecked:", "yellow", "bold")
    told = [(message, names) for message, names in group.names_by_message.items() if message not in errors]
    if told and group.size == 1:
        yield f"{label} {inert(told[0][1][0])}"
        yield f"  {inert(shortened(told[0][0], _SENTENCE_CHARACTERS))}"
    elif told:
        yield f"{label} {group.reason.cause} ({group.size})"
        for message, names in told if full else told[:_MOST_MESSAGES]:
            some = names if full else names[:_MOST_NAMES]
            yield f"  {inert(', '.join(some))}{f' and {len(names) - len(some)} more' * (some != names)}"
            yield f"    {inert(shortened(message, _SENTENCE_CHARACTERS))}"
        if rest := 0 if full else sum(len(names) for _, names in told[_MOST_MESSAGES:]):
            yield f"  and {rest} more, which --full shows"
    if told and group.reason.supply:
        yield from labelled(f"to check {'it' if group.size == 1 else 'them'}", group.reason.supply, style)


def _summary(result: CheckResult, shown: list[Finding], style: Style, is_cut: bool) -> Iterator[str]:
    files = len({file.path for file in result.files if file.helm.ok is not None} | {f.path for f in result.examined})
    subjects = [counted(files, "file")]
    for noun, are_charts in (("Application", False), ("chart render", True)):
        if statuses := Counter(one.status for one in result.applications if (one.kind == CHART) is are_charts):
            by_status = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
            subjects.append(f"{counted(statuses.total(), noun)} ({by_status})")
    release = f"the upgrade from Argo CD {result.argocd} to {result.upgrade_to}" if result.upgrade_to else ""
    severities = Counter(finding.severity for finding in shown)
    counts = [style(counted(severities[s], s), _COLOURS[s], "bold") for s in Severity if severities[s]]
    if not counts:
        is_complete = not (result.errors or result.unchecked)
        counts = [style("no errors or warnings", "green" if is_complete else None, "bold")]
    counts += [f"{len(result.fixed)} fixed"] * bool(result.fixed)
    counts += [f"{result.unchecked} unchecked"] * bool(result.unchecked)
    counts += [f"{result.suppressed} old or ignored"] * bool(result.suppressed)
    yield f"Checked {' and '.join(subjects)} for {release or f'Argo CD {result.argocd}'}: {', '.join(counts)}."
    yield from filter(None, [review.sync_summary(result)])

    hidden, fixable = len(result.findings) - len(shown), [finding.edits[0] for finding in shown if finding.edits]
    local = sum(edit.file.local is not None for edit in fixable)
    hints = [f"--fix repairs {local}, and --diff shows how." if local else "--diff shows the edits."] * bool(fixable)
    hints += ["--full shows each finding whole."] * is_cut
    hints += [f"--notes shows {counted(hidden, 'note')}."] * bool(hidden)
    hints += [f"`preflight explain {shown[0].rule}` says more."] if shown else []
    if hints:
        yield " ".join(hints)
