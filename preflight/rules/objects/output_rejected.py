"""The tool succeeds, and Argo CD rejects what it printed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.helm_source import HelmSource, source_location
from preflight.analysis.metadata_values import (
    cause_in_values,
    decoded_objects,
    quoting,
    rejected_metadata,
    string_advice,
    string_maps,
)
from preflight.analysis.parameter_causes import misnamed_parameter, mistyped_parameters
from preflight.analysis.subject import Subject
from preflight.analysis.trials import proved
from preflight.argocd.failures import Failure, Stage
from preflight.documents.nodes import Scalar, is_null
from preflight.helm.templates import value_paths
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedSource

_MOST_CAUSES = 100


class _Rejection(NamedTuple):
    failure: Failure
    diagnosis: Diagnosis
    key: str = ""
    """Of the label or annotation that is not a string."""


def check(rendered: Subject) -> Iterator[Finding]:
    own = {id(source): failure for source, failure in rendered.failing_at(Stage.OUTPUT)}
    for source in rendered.sources:
        failures = rejected_metadata(source)
        if not failures and id(source) not in own:
            continue
        rejections = _distinct(source, failures or [own[id(source)]])
        if helm := rendered.helm_of(source):
            yield from _in_chart(helm, rejections)
            continue
        quotes = [quoting(one.failure.node) if one.key else [] for one in rejections]
        are_proved = proved(rendered, (edit for edits in quotes for edit in edits))
        related = (source_location(source, "the source that fails"),)
        for (failure, diagnosis, _), edits in zip(rejections, quotes, strict=True):
            yield failed(
                rendered, failure, diagnosis._replace(edits=tuple(edits if are_proved else ()), related=related)
            )


def _distinct(source: RenderedSource, failures: list[Failure]) -> list[_Rejection]:
    """A line that is printed into many objects is one cause."""
    keys = {
        id(entry.value): (str(path[-1])[:-1], name)
        for item in decoded_objects(source)
        for path, strings in string_maps(item)
        for name, entry in strings.entries_at().items()
    }
    found: dict[tuple[str, int, str], _Rejection] = {}
    for failure in failures:
        noun, key = keys.get(id(failure.node), ("", ""))
        if failure.node and noun:
            verb = "is null, and must" if is_null(failure.node) else "must"
            diagnosis = Diagnosis(f"The {noun} {key} {verb} be a string", string_advice(failure.node))
            diagnosis = diagnosis._replace(subject=f"{noun} {key}")
        else:
            diagnosis = diagnose(failure)
        found.setdefault((failure.location.path, failure.location.line, key), _Rejection(failure, diagnosis, key))
    return list(found.values())[:_MOST_CAUSES]


def _in_chart(helm: HelmSource, rejections: list[_Rejection]) -> Iterator[Finding]:
    given = [cause_in_values(helm, key, fault.node) if key and fault.node else None for fault, _, key in rejections]
    is_alone = len(rejections) == 1
    if (is_alone or not any(given)) and (cure := misnamed_parameter(helm) or mistyped_parameters(helm)):
        rejections, given = rejections[:1], [cure]
    seen = set()
    for rejection, cause in zip(rejections, given, strict=True):
        failure, diagnosis, key = rejection
        cause = cause or _in_template(helm, rejection, may_bisect=is_alone)
        at = cause.at or failure.location
        if (at.path, at.line, key) in seen:
            continue
        seen.add((at.path, at.line, key))
        related = (
            *cause.related,
            failure.location._replace(label="printed here"),
            source_location(helm.source, "the source that fails"),
        )
        cause = cause._replace(message=cause.message or diagnosis.message, related=related, subject=diagnosis.subject)
        yield helm.placed(failed(helm.rendered, failure, cause))


def _in_template(helm: HelmSource, rejection: _Rejection, may_bisect: bool) -> Diagnosis:
    failure, diagnosis, key = rejection
    if key and isinstance(failure.node, Scalar) and not is_null(failure.node):
        diagnosis = diagnosis._replace(fix="quote the value in the template, as with  | quote")
    # A bisection finds the cause of the Application's first failure.
    if not may_bisect or helm.source.failure is not helm.rendered.failure:
        paths = value_paths(failure.location.text)
        given = [
            node
            for path in paths
            if isinstance(node := helm.final.get(*path), Scalar) and not helm.is_foreign(node.file)
        ]
        return diagnosis._replace(at=given[0].location()) if len(paths) == len(given) == 1 else diagnosis
    from preflight.bisect.render import culprit_values

    first, *others = culprit_values(helm.rendered, helm.rendered.prober) or [failure.location]
    return diagnosis._replace(at=first, related=tuple(others))
