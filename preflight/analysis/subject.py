"""One Application as the rules see it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property

from preflight.analysis.helm_source import HelmSource
from preflight.argocd.application import Application
from preflight.argocd.failures import Failure, Stage
from preflight.snapshot.applications import RenderedApplication, RenderedSource
from preflight.snapshot.snapshot import Prober


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject(RenderedApplication):
    """The result, with the means to try changes, and with what several rules would otherwise work out again."""

    prober: Prober

    @classmethod
    def of(cls, rendered: RenderedApplication, prober: Prober) -> Subject:
        return cls(**{one.name: getattr(rendered, one.name) for one in fields(RenderedApplication)}, prober=prober)

    def trial(
        self, application: Application | None = None, edits: Mapping[str, bytes] | None = None, *, fresh: bool = False
    ) -> Subject:
        return Subject.of(self.prober.render(self, application, edits, fresh=fresh), self.prober)

    @cached_property
    def helm_sources(self) -> list[HelmSource]:
        return [HelmSource(self, source, source.helm) for source in self.sources if source.helm]

    @property
    def working_helm_sources(self) -> list[HelmSource]:
        """Those that Helm rendered."""
        return [helm for helm in self.helm_sources if not helm.source.failure and not helm.source.gap]

    def helm_of(self, source: RenderedSource) -> HelmSource | None:
        return next((helm for helm in self.helm_sources if helm.source is source), None)

    def failing_at(self, stage: Stage) -> list[tuple[RenderedSource, Failure]]:
        """Sources that fail at one place, as a $ref and its user do, count once."""
        failing: dict[tuple[str, int, int], tuple[RenderedSource, Failure]] = {}
        for source in self.sources:
            if failure := source.failure:
                at = failure.location
                failing.setdefault((at.path, at.line, at.column), (source, failure))
        return [(source, failure) for source, failure in failing.values() if failure.stage is stage]

    def forget(self) -> None:
        """The merged values are large, and refer back to this object."""
        vars(self).pop("helm_sources", None)
