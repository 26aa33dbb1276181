"""Nulls that come or go without anyone asking for it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from preflight.analysis.diagnosis import lines_beside, some_of
from preflight.analysis.helm_source import HelmSource, key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import KeyPath, Node, dotted, is_null
from preflight.helm.merge import final_values
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        yield from map(helm.placed, _bare_keys(helm))
        if helm.dialect.drops_default_nulls and any(is_null(node) for _, node in leaves(helm.defaults)):
            older = final_values(helm.chart, helm.user, helm.dialect._replace(drops_default_nulls=False))
            yield from _only_in(helm, older, helm.final, "Helm 4 removes {} from .Values, where Helm 3 keeps the null")
            yield from _only_in(helm, helm.final, older, "Helm 4 keeps {} as a null, where Helm 3 removes the key")


def _bare_keys(helm: HelmSource) -> Iterator[Finding]:
    for path, node in leaves(helm.user):
        if is_null(node) and node.start == node.end and helm.defaults.entries_at(*path) and not helm.final.get(*path):
            yield Finding(
                Severity.NOTE,
                key_location(helm.user, path),
                f"With nothing under it, {dotted(path)} is null, which deletes the chart's defaults for it",
                related=(key_location(helm.defaults, path, "deleted"),),
                fix="remove the key to keep the defaults, or write null to say that they should go",
                subject=dotted(path),
            )


def _only_in(helm: HelmSource, values: Node, other: Node, message: str) -> Iterator[Finding]:
    def file_of(path: KeyPath) -> str:
        return key_location(values, path).path

    paths = [
        path for path, node in leaves(values) if is_null(node) and not other.get(*path) and not helm.user.get(*path)
    ]
    for _, group in groupby(sorted(paths, key=file_of), file_of):
        in_file = list(group)
        first, *others = (key_location(values, path) for path in in_file)
        finding = Finding(
            Severity.NOTE,
            first,
            message.format(some_of(map(dotted, in_file))),
            other_lines=lines_beside(first, others),
            fix="remove the null default from the chart",
            subject=message.partition(" {")[0],
        )
        yield helm.placed(finding)
