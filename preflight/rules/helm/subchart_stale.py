"""A copy in charts/ that is not what the chart asks for."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Mapping

from preflight.analysis.diagnosis import some_of
from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.argocd.controller.spec import field
from preflight.documents.nodes import Node
from preflight.helm.chart import Chart
from preflight.helm.locks import text_at
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.render.helm.dependencies import admits, loaded_copies, lock_of
from preflight.render.helm.ignore import Ignore

_WHY = "Argo CD fetches dependencies only when one is missing"


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        if not helm.is_own(helm.chart) or not helm.chart.declarations:
            continue
        copies = loaded_copies(helm.chart)
        for entry in helm.chart.declarations:
            own = {place: copy for place, copy in copies.items() if copy.name == entry.string_at("name")}
            if fitting := [place for place in own if admits(entry, _version(own[place]))]:
                yield from _outdated(helm, entry, fitting[0], own[fitting[0]])
                yield from _left_over(helm.chart, entry, own)
            elif own:
                yield from _other_version(entry, *next(iter(own.items())))


def _version(chart: Chart) -> str:
    return text_at(chart.metadata, "version")


def _update(place: str) -> str:
    command = "run  helm dependency update  and commit charts/"
    return (
        f"delete {place}, or {command}" if place.endswith(".tgz") else f"delete {place}, or put the new version there"
    )


def _finding(at: Node, entry: Node, message: str, fix: str) -> Finding:
    return Finding(Severity.WARNING, at.location(), message, fix=fix, subject=entry.string_at("name"))


def _other_version(entry: Node, place: str, copy: Chart) -> Iterator[Finding]:
    wanted, alias, at = text_at(entry, "version"), entry.string_at("alias"), field(entry, "version")
    repository = entry.string_at("repository")
    unnamed = f"Helm does not give it the alias {alias}, so the values and the condition under that name are lost"
    if wanted and repository and not repository.startswith(("file://charts/", "file://./charts/")):
        message = f"This asks for {wanted}, and {place} holds {_version(copy)}, which is deployed: {_WHY}"
        yield _finding(at, entry, message, _update(place))._replace(notes=(unnamed,) if alias else ())
    elif alias:
        message = f"This does not admit {_version(copy)}, the version of {place}. {unnamed}"
        yield _finding(at, entry, message, f"write  version: {_version(copy)}")


def _left_over(chart: Chart, entry: Node, copies: Mapping[str, Chart]) -> Iterator[Finding]:
    entries = [other for other in chart.declarations if other.string_at("name") == entry.string_at("name")]
    asked = {place for place, copy in copies.items() if any(admits(other, _version(copy)) for other in entries)}
    # Of two templates with one path, that of the copy which is asked for wins.
    covered = set() if all(other.get("alias") for other in entries) else {p for one in asked for p in copies[one].files}
    for place, copy in copies.items():
        extra = [path for path in copy.templates if path not in covered and path.endswith((".yaml", ".yml"))]
        if entry is entries[0] and place not in asked and extra:
            message = f"{place} is not asked for, and Helm still renders its {some_of(extra)}"
            yield _finding(field(entry, "version"), entry, message, f"delete {place}")


def _outdated(helm: HelmSource, entry: Node, place: str, copy: Chart) -> Iterator[Finding]:
    repository, lock = entry.string_at("repository"), lock_of(helm.chart)
    locked = [one for one in lock.items_at("dependencies") if one.string_at("name") == copy.name] if lock else []
    original = helm.inputs.originals.get(repository)
    if original and (changed := _first_difference(Ignore(original).visible(original), copy)):
        message = f"{place} differs from this folder, and is what is deployed: {_WHY}"
        finding = _finding(field(entry, "repository"), entry, message, _update(place))
        yield finding._replace(related=(changed.at(1, "not as in the copy"),))
    elif "://" in repository and locked and not any(admits(one, _version(copy)) for one in locked):
        pinned = text_at(locked[0], "version")
        # A lock that does not fit the entry is itself what is out of date.
        if admits(entry, pinned):
            message = f"This locks {pinned}, and {place} holds {_version(copy)}, which is deployed: {_WHY}"
            yield _finding(field(locked[0], "version"), entry, message, _update(place))


def _first_difference(original: Mapping[str, SourceFile], copy: Chart) -> SourceFile | None:
    for path, file in original.items():
        is_rendered = path == "values.yaml" or (path.startswith("templates/") and "/." not in path)
        if is_rendered and (path not in copy.files or _content(file) != _content(copy.files[path])):
            return file
    return None


def _content(file: SourceFile) -> bytes:
    return file.data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
