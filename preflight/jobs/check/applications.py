"""Runs the rules on a snapshot's Applications and ApplicationSets."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.argocd.failures import Cause, Stage
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Mapping as MappingNode
from preflight.documents.nodes import Scalar
from preflight.helm.values import Reading
from preflight.jobs.check.charts import for_a_chart, is_unreadable_values
from preflight.jobs.check.stored_findings import remembered
from preflight.jobs.check.values import check_inline
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.model.results import ApplicationResult, Status
from preflight.rules.registry import run_rules
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.snapshot import Prober, Snapshot

_EXPLAINED_BY = {
    Stage.SPEC: ("application-invalid", "application-field-refused"),
    Stage.SOURCE: ("source-invalid",),
    Stage.VALUE_FILE: ("value-file-missing",),
    Stage.FILE: ("manifest-invalid", "values-read-as-manifest", "argocd-rejects-file"),
    Stage.TOOL: ("render-fails",),
    Stage.OUTPUT: ("output-rejected",),
}


class _Judged(NamedTuple):
    findings: tuple[Finding, ...]
    path: str


class Judge:
    """Judges each Application once. The walk calls it while Helm works on the next ones."""

    def __init__(self, off: Collection[str]) -> None:
        self._off = off
        self._judged: dict[RenderedApplication, _Judged] = {}

    def __call__(self, rendered: RenderedApplication, prober: Prober) -> _Judged:
        if rendered not in self._judged:
            trials, tree = _Trials(prober), rendered.tree
            listing = tree.listing_digest if rendered.depends_on_listing else ""
            key = (rendered.digest or _unopened(rendered), rendered.placed_by, listing, repr((rendered.key, self._off)))
            stored = remembered(tree, key, lambda: self._judge(rendered, trials), lambda: trials.are_whole)
            self._judged[rendered] = _Judged(*stored)
        return self._judged[rendered]

    def findings(self, snapshot: Snapshot, prober: Prober) -> Iterator[Finding]:
        for rendered in snapshot.applications.values():
            yield from self(rendered, prober).findings
        for key, expansion in snapshot.sets.items():
            yield from (found._replace(app=key) for found in run_rules("applicationsets", expansion, self._off))
        yield from run_rules("repository", snapshot, self._off)

    def unexplained(self, snapshot: Snapshot, findings: Collection[Finding]) -> Iterator[Finding]:
        """An error for each failing Application that has none, so that a gap between rules cannot let one pass."""
        explained = {finding.app for finding in findings if finding.severity is Severity.ERROR}
        unreadable = {finding.path for finding in findings if finding.rule == "helm-rejects-file"}
        for key, rendered in snapshot.applications.items():
            if not (failure := rendered.failure) or key in explained:
                continue
            if key.is_chart and is_unreadable_values(failure) and failure.location.path in unreadable:
                continue
            is_in_own_file = failure.cause is Cause.OWN_VALUE_FILE_SYNTAX
            if not any(
                rule in self._off
                for rule in (("helm-rejects-file",) if is_in_own_file else _EXPLAINED_BY[failure.stage])
            ):
                message, tool = "Argo CD cannot render this Application", f"Argo CD {rendered.environment.release}"
                yield Finding(
                    Severity.ERROR,
                    failure.location,
                    message,
                    app=key,
                    tool_error=failure.error,
                    tool=tool,
                    rule="render-fails",
                )

    def results(self, snapshot: Snapshot, prober: Prober) -> Iterator[ApplicationResult]:
        for key, rendered in snapshot.applications.items():
            failure, gap = rendered.failure, None if rendered.failure else rendered.gap
            namespace, path = rendered.application.namespace, self(rendered, prober).path
            yield _result(
                key, *((None, key.declared_in) if key.is_chart else (namespace, path)), rendered.status
            )._replace(
                objects=len(rendered.resources) if rendered.status is Status.OK else None,
                reason=failure.error if failure else gap and gap.message,
                gap=gap and gap.reason,
            )
        for key, expansion in snapshot.sets.items():
            # It stands in for the Applications that it does not make.
            node, failure, gap = expansion.node, expansion.failure, expansion.gap
            if failure or (gap and not any(made.missing_parameters for made in expansion.applications)):
                namespace = node.string_at("metadata", "namespace") or None
                yield _result(key, namespace, node.location().path, expansion.status)._replace(
                    reason=failure.error if failure else gap and gap.message, gap=gap and gap.reason
                )

    def _judge(self, rendered: RenderedApplication, prober: Prober) -> tuple[tuple[Finding, ...], str]:
        from preflight.analysis.placeholders import without_placeholders
        from preflight.analysis.subject import Subject

        subject, application = Subject.of(rendered, prober), rendered.application
        found = without_placeholders(run_rules("application", subject, self._off), rendered)
        findings = [one._replace(app=one.app or rendered.key) for one in found]
        findings += check_inline(_inline_values(application), rendered, self._off)
        subject.forget()
        if rendered.key.is_chart:
            findings = list(for_a_chart(findings, rendered))
        return tuple(findings), application.node.location().path


def _unopened(rendered: RenderedApplication) -> str | None:
    """If no source could be had, the rules are given only the Application and the reasons."""
    sources = rendered.sources
    if not sources or rendered.inputs or rendered.not_rendered or any(one.tree or not one.gap for one in sources):
        return None
    reasons = [(one.gap, one.type, one.has_placeholders) for one in sources]
    return repr((rendered.environment.facts, rendered.application.json, reasons))


class _Trials:
    """A prober that notes whether every trial gave an answer. If one timed out, a finding may be missing."""

    def __init__(self, prober: Prober) -> None:
        self._prober, self.are_whole = prober, True

    def render(
        self,
        request: Request,
        application: Application | None = None,
        edits: Mapping[str, bytes] | None = None,
        *,
        fresh: bool = False,
    ) -> RenderedApplication:
        trial = self._prober.render(request, application, edits, fresh=fresh)
        self.are_whole &= trial.gap is None
        return trial


def written_files(snapshot: Snapshot) -> list[SourceFile]:
    """The files in which people wrote the Applications and ApplicationSets."""
    nodes = [rendered.application.node for rendered in snapshot.applications.values()]
    nodes += [expansion.node for expansion in snapshot.sets.values()]
    return [node.file for node in nodes if node.file.origin is None and node.file.local]


def _inline_values(application: Application) -> Iterator[tuple[SourceFile, Reading | None]]:
    """The values that people typed into Applications. Generated ones no longer show how they were typed."""
    if application.generated_by or application.node.file.local is None:
        return
    for source in application.sources:
        as_object, as_text = source.get("helm", "valuesObject"), source.get("helm", "values")
        if isinstance(as_object, MappingNode):
            yield as_object.file, Reading(as_object, documents=(as_object,))
        elif isinstance(as_text, Scalar) and isinstance(as_text.value, str):
            yield embedded_file(as_text), None


def _result(key: AppKey, namespace: str | None, path: str, status: Status) -> ApplicationResult:
    return ApplicationResult(key.name, namespace, path, status, kind=key.kind, environment=key.environment, key=key)
