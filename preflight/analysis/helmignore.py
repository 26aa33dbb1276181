"""What to do about a line of .helmignore that hides too much."""

from __future__ import annotations

from preflight.analysis.diagnosis import Diagnosis, diagnose
from preflight.analysis.subject import Subject
from preflight.analysis.trials import proved
from preflight.argocd.failures import Cause, Failure
from preflight.model.files import Edit
from preflight.render.helm.ignore import Pattern


def narrowing(pattern: Pattern, hidden: str) -> tuple[str, tuple[Edit, ...]]:
    """The advice that brings the file `hidden` back, and the edit if that hides the same at the chart's top."""
    if pattern.is_negated:
        return "remove this line: to Helm, ! hides everything that does not match", ()
    anchored, (file, line, *_) = pattern._replace(text=f"/{pattern.text}"), pattern.location
    if pattern.is_anchored or anchored.hides(hidden.partition("/")[0], is_folder="/" in hidden):
        return "remove this line", ()
    start = file.text.index(pattern.text, file.line_span(line)[0])
    return f"write  {anchored.text}  which hides only what is at the top of the chart", (Edit(file, start, start, "/"),)


def ignore_cause(rendered: Subject, failure: Failure) -> Diagnosis:
    hidden = "Chart.yaml" if failure.cause is Cause.CHART_IGNORED else "charts/any.tgz"
    pattern = Pattern(failure.location.text.strip(), failure.location)
    fix, edits = narrowing(pattern, hidden)
    # Any other pattern may also keep files of the chart from a loop over .Files.
    is_certain = pattern.text.endswith(".tgz")
    return diagnose(failure)._replace(fix=fix, edits=proved(rendered, edits) if is_certain else ())
