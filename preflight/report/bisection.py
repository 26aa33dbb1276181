"""What the bisector found, for people and for programs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from preflight.jobs.bisect.results import BisectResult, ExplainedCause
from preflight.model.files import Location
from preflight.model.words import counted, numbered_lines, shortened
from preflight.report.excerpts import Style, excerpt
from preflight.report.masking import Masker
from preflight.report.terminal import inert
from preflight.report.text import labelled

_VERDICTS = {
    "passes": "{tool} and Argo CD {} both accept it",
    "argocd-only": "{tool} accepts it, and Argo CD {} fails",
    "helm-only": "Helm rejects it; Argo CD {} does not read it as a manifest",
    "both": "{tool} and Argo CD {} both fail",
    "command": "the command fails",
}
_MOST_LINES = 40


def fields(result: BisectResult) -> dict[str, Any]:
    """The JSON contract, less its version."""
    result = _masked(result)
    causes = [cause._asdict() for cause in result.causes]
    first = causes[0] if causes else {"lines": [], "context": [], "reproducer": ""}
    return {
        **first,
        "verdict": result.verdict,
        "fix_lines": result.fix_lines,
        "causes": causes,
        "evaluations": result.evaluations,
        "has_more_causes": result.has_more_causes,
        "notes": result.notes,
        "path": result.file.path,
        "argocd": result.argocd,
        "application": result.application,
    }


def render(result: BisectResult, *, colour: bool = False) -> str:
    style, result = Style(colour), _masked(result)
    passes = result.verdict == "passes"
    verdict = (
        "the command succeeds"
        if passes and result.command
        else _VERDICTS[result.verdict].format(result.argocd, tool=result.tool)
    )
    what = "the chart" if result.failing and result.failing.key.is_chart else "Application"
    through = f' through {what} "{result.application}"' if result.application else ""
    blocks = [[style(inert(f"{result.file.path}{through}: {verdict}"), "green" if passes else "red", "bold")]]
    blocks[0] += (line for note in result.notes for line in labelled("note", note, style))
    for number, cause in enumerate(result.causes, 1):
        title = f"Cause {number} of {len(result.causes)}" if len(result.causes) > 1 else "Cause"
        blocks.append([style(f"{title}: {numbered_lines(cause.lines)}", None, "bold")])
        blocks[-1] += _cause(result, cause, style)
    if not passes and (result.causes or not result.failing):
        fewest = f"The fewest to change so that the whole file passes: {numbered_lines(result.fix_lines)}."
        none = "There are more causes." if result.has_more_causes else "No change to these lines makes the file pass."
        blocks.append([fewest if result.fix_lines else none])
        blocks[-1] += labelled("fix", result.fix, style) if result.fix else []
        blocks[-1].append(f"Found in {counted(result.evaluations, 'evaluation')}.")
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _masked(result: BisectResult) -> BisectResult:
    masker = Masker([result.file])
    file = masker.file(result.file)
    # A reproducer may have lost the lines that show it to be a Secret.
    shown = dict(zip(result.file.text.split("\n"), file.text.split("\n"), strict=True))
    causes = [
        cause._replace(
            reproducer=masker.text("\n".join(shown.get(line, line) for line in cause.reproducer.split("\n"))),
            helm_error=masker.error(cause.helm_error),
            argocd_error=masker.error(cause.argocd_error),
        )
        for cause in result.causes
    ]
    return result._replace(file=file, causes=causes, notes=tuple(map(masker.error, result.notes)))


def _cause(result: BisectResult, cause: ExplainedCause, style: Style) -> Iterator[str]:
    lines = [*cause.lines, *cause.context][:_MOST_LINES]
    yield from excerpt((Location(result.file, line) for line in lines), style, "red", faint=cause.context)
    yield from labelled("why", cause.why, style)
    for tool, error in (("Helm", cause.helm_error), (f"Argo CD {result.argocd}", cause.argocd_error)):
        yield from labelled(f"{tool} says", error, style) if error else ()
    reproducer = cause.reproducer.splitlines()
    yield f"  {style('reproducer:', None, 'bold')}"
    yield from (f"    {inert(shortened(line, 200))}" for line in reproducer[:_MOST_LINES])
    if len(reproducer) > _MOST_LINES:
        yield f"    (and {len(reproducer) - _MOST_LINES} more lines: --format json has them all)"
