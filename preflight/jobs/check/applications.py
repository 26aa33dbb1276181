"""Renders a target's Applications, and runs the rules on them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from preflight.analysis.values_uses import Uses
from preflight.argocd.application import Application
from preflight.discover import workflow_signs
from preflight.discover.search import paths_below
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.helm.values import Reading
from preflight.jobs.check.scope import keep_in_scope
from preflight.jobs.targets.opening import Target
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.results import ApplicationResult, Status
from preflight.render.walk import Walk
from preflight.rules.registry import run_rules
from preflight.settings.resolved import Settings
from preflight.snapshot.applications import RenderedApplication
from preflight.system.processes import CORES


class Deployment:
    """All that Argo CD would make of a tree."""

    def __init__(
        self, target: Target, settings: Settings, changed: Collection[str] | None = None, *, judges: bool = False
    ) -> None:
        if target.tree is None:
            raise PreflightError("Applications are rendered from a folder, not from standard input")
        self.tree = target.tree
        walk = Walk(self.tree, settings.for_rendering(), target.working_copy, settings.is_excluded)
        self._judged: dict[Application, list[Finding]] = {}
        is_part = bool(self.tree.scope) and not settings.options.apps
        if is_part and changed is None:
            changed = set(paths_below(self.tree, self.tree.scope))
        # The rules run while Helm works on the next Applications.
        self.estate = walk.run(settings.roots, changed, self._judge if judges else lambda rendered: None)
        if is_part:
            keep_in_scope(self.estate, self.tree)

    def _judge(self, rendered: RenderedApplication) -> list[Finding]:
        if rendered.application not in self._judged:
            self._judged[rendered.application] = _findings(rendered)
        return self._judged[rendered.application]

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.estate.applications)

    def findings(self) -> Iterator[Finding]:
        # Some rules render again, and wait for Helm while they do.
        with ThreadPoolExecutor(CORES) as pool:
            for findings in pool.map(self._judge, self.estate.applications):
                yield from findings
        for expansion in self.estate.application_sets:
            yield from run_rules("applicationsets", expansion)
        yield from run_rules("repository", self.estate)

    def unexplained_failures(self, findings: Iterable[Finding]) -> list[Finding]:
        """An error for each failing Application that has none, so that a gap between rules cannot let one pass."""
        explained = {finding.application for finding in findings if finding.severity is Severity.ERROR}
        return [
            Finding(
                Severity.ERROR,
                failure.location,
                "Argo CD cannot render this Application",
                application=rendered.application.name,
                tool_error=failure.error,
                tool=f"Argo CD {rendered.settings.release}",
                rule="render-fails",
            )
            for rendered in self.estate.applications
            if (failure := rendered.failure) and rendered.application.name not in explained
        ]

    def results(self) -> Iterator[ApplicationResult]:
        for rendered in self.estate.applications:
            objects = len(rendered.objects) if rendered.status is Status.OK else None
            reason = rendered.failure.error if rendered.failure else rendered.unchecked
            yield _result(rendered.application.node, rendered.status, objects, reason)
        for expansion in self.estate.application_sets:
            # It stands in for the Applications that it does not make.
            if expansion.error:
                yield _result(expansion.node, Status.FAILS, None, expansion.error.error)
            elif expansion.unchecked and not any(made.missing_parameters for made in expansion.applications):
                yield _result(expansion.node, Status.UNCHECKED, None, expansion.unchecked)

    def written_files(self) -> list[SourceFile]:
        """The files in which people wrote the Applications and ApplicationSets."""
        nodes = [rendered.application.node for rendered in self.estate.applications]
        nodes += [expansion.node for expansion in self.estate.application_sets]
        return [node.file for node in nodes if node.file.origin is None and node.file.local]

    def inline_values(self) -> Iterator[tuple[SourceFile, Reading | None]]:
        """The values that people typed into Applications. Generated ones no longer show how they were typed."""
        for application in (rendered.application for rendered in self.estate.applications):
            if application.generated_by or application.node.file.local is None:
                continue
            for source in application.sources:
                as_object, as_text = source.get("helm", "valuesObject"), source.get("helm", "values")
                if isinstance(as_object, Mapping):
                    yield as_object.file, Reading(as_object, documents=(as_object,))
                elif isinstance(as_text, Scalar) and isinstance(as_text.value, str):
                    yield embedded_file(as_text), None

    def concerns_workflows(self) -> bool:
        return any(
            any(map(workflow_signs.names_chart, rendered.application.sources))
            or any(map(workflow_signs.workflows_in, rendered.objects))
            for rendered in self.estate.applications
        )


def _findings(rendered: RenderedApplication) -> list[Finding]:
    name = rendered.application.name
    return [found._replace(application=found.application or name) for found in run_rules("application", rendered)]


def _result(node: Node, status: Status, objects: int | None, reason: str | None) -> ApplicationResult:
    name, namespace = (node.string_at("metadata", field) for field in ("name", "namespace"))
    return ApplicationResult(
        name, namespace or None, node.location().path, status, objects, reason, node.string_at("kind")
    )
