"""Annotations, as workflow commands for GitHub Actions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from preflight.model.findings import Finding, Severity
from preflight.model.results import CheckResult
from preflight.model.words import shortened
from preflight.report import review
from preflight.report.terminal import inert

ANNOTATIONS_A_LEVEL = 10
ANNOTATION_CHARACTERS = 4096

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: CheckResult) -> str:
    """GitHub silently drops annotations past its limit, so those are printed as plain lines of the log."""
    used: Counter[str] = Counter()
    lines = []
    for level, annotation, plain in _entries(result):
        used[level] += 1
        lines.append(annotation if used[level] <= ANNOTATIONS_A_LEVEL else inert(f"{level}: {plain}"))
    lines += [inert(f"fixed[{it.rule}]: {it.path}:{it.line}: {it.message}{_reach(it)}") for it in result.fixed]
    lines += [inert(f"unchecked: {name}: {reason}") for name, reason in review.unchecked(result)]
    if beyond := sum(max(0, total - ANNOTATIONS_A_LEVEL) for total in used.values()):
        lines.append(f"{beyond} of these are not annotated: GitHub shows {ANNOTATIONS_A_LEVEL} of each level.")
    return "\n".join([*lines, review.headline(result), ""])


def command(level: str, *lines: str, **properties: str | int) -> str:
    """One workflow command, in which all that was passed stays text."""
    message = "\n".join(inert(line) for line in lines).translate(_IN_MESSAGE)
    if len(message) > ANNOTATION_CHARACTERS:
        message = shortened(message, ANNOTATION_CHARACTERS).removesuffix("…")
        message = message[:-2] + message[-2:].partition("%")[0] + "…"
    settings = ",".join(f"{name}={inert(str(value).translate(_IN_PROPERTY))}" for name, value in properties.items())
    return f"::{level} {settings}::{message}"


def _entries(result: CheckResult) -> Iterator[tuple[str, str, str]]:
    for error in result.errors:
        yield "error", command("error", error, title="preflight"), error
    for notice in result.notices:
        yield "notice", command("notice", notice, title="preflight"), notice
    for finding in review.worst_first(result):
        plain = f"{review.place(finding.location)}: {finding.message} [{finding.rule}]{_reach(finding)}"
        yield _LEVELS[finding.severity], _annotation(finding), plain


def _reach(finding: Finding) -> str:
    return f" ({reached[0]}: {review.names(reached[1])})" if (reached := review.reach(finding)) else ""


def _annotation(finding: Finding) -> str:
    at = review.anchor(finding)
    # A tool's error can be long, and must not push the fix past the limit.
    lines = [shortened(line, 1000) for line in (finding.message, *review.explanation(finding))]
    path = review.repository_path(at.file)
    return command(_LEVELS[finding.severity], *lines, file=path, line=at.line, title=finding.rule)
