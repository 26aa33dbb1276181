"""Helm, Kustomize or Jsonnet fails on a source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.braces import braces_at_fault
from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.helm_source import HelmSource, key_location, source_location
from preflight.analysis.helmignore import ignore_cause
from preflight.analysis.kustomize.causes import kustomize_cause
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.analysis.parameter_causes import misnamed_parameter, mistyped_parameters, refused_parameter
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Cause, Failure, Stage
from preflight.documents.nodes import dotted
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedSource, SourceType

_WHILE_IT_RUNS = (
    Cause.CHART_REFUSES,
    Cause.VALUE_UNSET,
    Cause.VALUE_NOT_A_STRING,
    Cause.TEMPLATE_FAILS,
    Cause.ARGUMENT_COUNT,
)
_LOOKUP = re.compile(r"\blookup\s+[\"$.(]")
_LINES_ABOVE = 8


def check(rendered: Subject) -> Iterator[Finding]:
    for source, failure in rendered.failing_at(Stage.TOOL):
        if failure.cause is Cause.OWN_VALUE_FILE_SYNTAX:
            continue  # That is the matter of helm-rejects-file.
        if not (helm := rendered.helm_of(source)):
            yield failed(rendered, failure, _with_source(_other_tool(rendered, source, failure), source, failure))
            continue
        if failure.cause in (Cause.SCHEMA_SYNTAX, Cause.SCHEMA_INVALID):
            yield _broken_schema(rendered, helm, failure)
            continue
        diagnosis = (
            (refused_parameter(helm) if failure.cause is Cause.PARAMETER_SYNTAX else None)
            or (ignore_cause(rendered, failure) if failure.cause is Cause.CHART_IGNORED else None)
            or braces_at_fault(helm, failure)
            or misnamed_parameter(helm)
            or mistyped_parameters(helm)
            or _refused_key(helm, failure)
            or _value_at_fault(helm, failure)
            or _after_lookup(failure)
            or diagnose(failure)
        )
        if diagnosis.at:
            diagnosis = diagnosis._replace(related=(*diagnosis.related, failure.location._replace(label="fails here")))
        finding = failed(rendered, failure, _with_source(diagnosis, source, failure))
        printed = "\n".join(["the template printed", *failure.printed])
        yield helm.placed(finding._replace(notes=(printed,)) if failure.printed else finding)


def _broken_schema(rendered: Subject, helm: HelmSource, failure: Failure) -> Finding:
    """Baselines know this finding by the line of the source."""
    finding = helm.placed(failed(rendered, failure, _with_source(diagnose(failure), helm.source, failure)))
    source = source_location(helm.source)
    return finding._replace(known_at=source.path, subject=" ".join(source.text.split()))


def _with_source(diagnosis: Diagnosis, source: RenderedSource, failure: Failure) -> Diagnosis:
    location = source_location(source, "rendered for this source")
    if (diagnosis.at or failure.location).path == location.path:
        return diagnosis
    return diagnosis._replace(related=(*diagnosis.related, location))


def _other_tool(rendered: Subject, source: RenderedSource, failure: Failure) -> Diagnosis:
    if source.type is not SourceType.KUSTOMIZE:
        return diagnose(failure)
    found = kustomize_cause(KustomizeSource(rendered, source), failure)
    at = found.at or failure.location
    if source.is_local or at.path == source_location(source).path:
        return found
    # The user cannot edit another repository's files.
    return found._replace(at=source_location(source), related=(at._replace(label="fails here"), *found.related))


def _after_lookup(failure: Failure) -> Diagnosis | None:
    file, line = failure.location.file, failure.location.line
    for number in range(line, max(line - _LINES_ABOVE, 0), -1) if failure.cause in _WHILE_IT_RUNS else ():
        if _LOOKUP.search(file.line_text(number)):
            message = "Helm fails just after a lookup, which never finds anything under Argo CD"
            fix = "handle the empty result, or take the data from values"
            return Diagnosis(message, fix, related=(file.at(number, "asks the cluster"),))
    return None


def _refused_key(helm: HelmSource, failure: Failure) -> Diagnosis | None:
    if not failure.refused_key:
        return None
    key, fix = dotted(failure.refused_key), "correct its name or its indentation, or remove it"
    if any(key in entry.string_at("condition").split(",") for entry in helm.chart.declarations):
        fix = f"move this switch out of {failure.refused_key[0]}, and change the dependency's condition to match"
    return Diagnosis(f"The chart's values.schema.json does not allow the key {key}", fix)


def _value_at_fault(helm: HelmSource, failure: Failure) -> Diagnosis | None:
    """The value that the template was evaluating, where the user has set it or a map above it."""
    path = failure.value_path
    for length in range(len(path), failure.subchart_steps, -1):
        node = helm.user.get(*path[:length])
        if node and (length == len(path) or not isinstance(node.plain(), dict)):
            key = dotted(path[:length])
            fix = (
                "quote it"
                if failure.cause is Cause.VALUE_NOT_A_STRING and not node.items_at()
                else "give it the type that the chart's default has"
            )
            return Diagnosis(
                f"The chart's template cannot use this value of {key}", fix, key_location(helm.user, path[:length])
            )
    if path and failure.cause is Cause.VALUE_UNSET:
        return Diagnosis(
            f"The template needs {dotted(path)}, which is not set", "set it, or give it a default in the chart"
        )
    return None
