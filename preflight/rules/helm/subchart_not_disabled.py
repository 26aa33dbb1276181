"""`enabled: false` for a subchart whose condition is another key, or that has none."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.helm_source import HelmSource, key_location
from preflight.analysis.subject import Subject
from preflight.helm.chart import Dependency
from preflight.helm.usage import usage_of
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        for dependency in helm.chart.dependencies:
            path = (dependency.name, "enabled")
            layers = [helm.user, *([helm.chart.defaults(helm.dialect.major)] if helm.is_own(helm.chart) else [])]
            values, switch = next(((one, node) for one in layers if (node := one.get(*path))), (None, None))
            if values and switch and switch.plain() is False and _is_deployed_anyway(helm, dependency):
                declaration = dependency.declaration
                yield helm.placed(
                    Finding(
                        Severity.WARNING,
                        key_location(values, path),
                        f"The subchart {dependency.name} is still deployed: no condition names {'.'.join(path)}",
                        related=(declaration.location("its entry"),) if declaration else (),
                        fix=_fix(helm, dependency),
                        subject=dependency.name,
                    )
                )


def _conditions(dependency: Dependency) -> list[str]:
    written = dependency.declaration.string_at("condition") if dependency.declaration else ""
    return list(filter(None, written.strip().split(",")))


def _is_deployed_anyway(helm: HelmSource, dependency: Dependency) -> bool:
    if f"{dependency.name}.enabled" in _conditions(dependency) or not (objects := helm.source.objects):
        return False
    if f"\n# Source: {helm.chart.name}/charts/{dependency.name}/" not in objects[0].file.text:
        return False
    # The key may switch off a part, of the subchart or of its parent.
    own, parent = (usage_of(helm.chart, chart, helm.dialect.major) for chart in (dependency.chart, helm.chart))
    return (
        () not in own.reads and ("enabled",) not in own.leading and (dependency.name, "enabled") not in parent.leading
    )


def _fix(helm: HelmSource, dependency: Dependency) -> str | None:
    conditions = _conditions(dependency)
    if conditions and (not helm.is_own(helm.chart) or helm.defaults.get(*conditions[0].split("."))):
        return f"set {conditions[0]} to false"
    if helm.is_own(helm.chart):
        return f"write  condition: {dependency.name}.enabled  in its entry under dependencies"
    return "look the switch up in the dependencies of the chart's Chart.yaml"
