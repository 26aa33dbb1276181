"""What a bisection found, in the words of the JSON contract."""

from __future__ import annotations

from typing import NamedTuple

from preflight.bisect.oracle import Outcome
from preflight.bisect.predicates import Rejection
from preflight.bisect.reducer import Cause
from preflight.bisect.search import Bisection
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.keys import AppKey
from preflight.settings.resolved import Settings


class ExplainedCause(NamedTuple):
    verdict: str
    lines: tuple[int, ...]
    context: tuple[int, ...]
    reproducer: str
    fix_lines: tuple[int, ...]
    """Its share of the lines to change."""
    why: str
    helm_error: str | None = None
    argocd_error: str | None = None


class Failing(NamedTuple):
    """The Application or the chart by which a file was judged."""

    key: AppKey
    at_sync: bool = False


class BisectResult(NamedTuple):
    file: SourceFile
    argocd: str
    verdict: str
    causes: list[ExplainedCause]
    fix_lines: tuple[int, ...]
    evaluations: int
    has_more_causes: bool
    fix: str | None = None
    application: str | None = None
    command: str | None = None
    notes: tuple[str, ...] = ()
    tool: str = "Helm"
    """What renders the file before Argo CD reads the output."""
    failing: Failing | None = None


class NoLineAtFault(PreflightError):
    """A render or a sync fails, whatever the file holds."""

    def __init__(self, message: str, result: BisectResult) -> None:
        super().__init__(message)
        self.result = result._replace(notes=(message,))


def described(cause: Cause, found: Bisection, why: str) -> ExplainedCause:
    others = {line for other in found.causes if other is not cause for line in other.lines}
    share = [
        line for line in found.fix_lines if line in cause.lines or (cause is found.causes[0] and line not in others)
    ]
    return ExplainedCause(verdict_of(cause.failure), cause.lines, cause.context, cause.reproducer, tuple(share), why)


def result_of(file: SourceFile, settings: Settings, found: Bisection, causes: list[ExplainedCause]) -> BisectResult:
    return BisectResult(
        file,
        str(settings.release),
        verdict_of(found.failure),
        causes,
        found.fix_lines,
        found.evaluations,
        found.has_more_causes,
    )


def verdict_of(failure: object) -> str:
    return failure.verdict if isinstance(failure, Rejection) else "passes" if failure is Outcome.PASSES else "command"
