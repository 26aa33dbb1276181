"""A file that `valueFiles` lists twice."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import argocd, some_of
from preflight.analysis.helm_source import leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import dotted
from preflight.helm.merge import user_values
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import ValueFile


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        first: dict[str, ValueFile] = {}
        listed = [one for one in helm.inputs.value_files if one.file]
        repeats = [one for one in listed if one.file and first.setdefault(one.file.path, one) is not one]
        as_written = user_values(map(helm.read, listed)) if repeats else helm.from_files
        for repeat in repeats:
            assert repeat.file
            lost = [
                dotted(path)
                for path, node in leaves(helm.read(repeat))
                if as_written.get(*path) is node and (helm.from_files.get(*path) or node).plain() != node.plain()
            ]
            if lost:
                message = f"{argocd(rendered)} drops this second mention, so another file wins for {some_of(lost)}"
            else:
                message = f"{repeat.file.path} is listed twice; from Argo CD 3.4 on only the first mention counts"
            yield Finding(
                Severity.WARNING if lost else Severity.NOTE,
                repeat.entry.location(),
                message,
                related=(first[repeat.file.path].entry.location("first listed here"),),
                fix="list the file once, at its last position",
                subject=repeat.entry.string_at(),
            )
