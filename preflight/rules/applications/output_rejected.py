"""The tool succeeds, and Argo CD rejects what it printed."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import Node, Scalar, is_null
from preflight.model.findings import Finding
from preflight.render.results import Failure, RenderedApplication, RenderedSource
from preflight.rules.applications.failures import Fault, failing_source
from preflight.rules.applications.helm_source import HelmSource, source_location
from preflight.rules.applications.metadata_values import given_value, quoting, string_maps
from preflight.rules.applications.parameter_causes import misnamed_parameter, mistyped_parameters
from preflight.rules.applications.trials import proved
from preflight.rules.applications.wording import Diagnosis, diagnose, failed

_DIAGNOSES = {
    "under key .*: <nil>": Diagnosis(
        "This label or annotation is null, and must be a string", "give it a value, in quotes"
    ),
    "non-string value": Diagnosis("A label or annotation must be a string", "quote the value"),
    "accessor error": Diagnosis("metadata, labels and annotations must be maps"),
    "'Kind' is missing": Diagnosis(
        "The output has a document with no kind", "remove the stray text, or add apiVersion and kind"
    ),
    "items member": Diagnosis("Argo CD takes an object with items for a list, and this item is no object"),
}


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for source, failure in failing_source(rendered, Fault.OUTPUT):
        diagnosis = diagnose(failure, _DIAGNOSES) or Diagnosis("Argo CD cannot decode what the tool printed")
        if not source.helm:
            edits = proved(rendered, quoting(failure.node)) if "non-string" in failure.error else ()
            yield failed(
                rendered,
                failure,
                diagnosis._replace(edits=edits, related=(source_location(source, "the source that fails"),)),
            )
            continue
        helm = HelmSource(rendered, source, source.helm)
        cause = misnamed_parameter(helm) or mistyped_parameters(helm) or _in_values(helm, failure, diagnosis)
        related = (
            *cause.related,
            failure.location._replace(label="printed here"),
            source_location(helm.source, "the source that fails"),
        )
        yield helm.placed(failed(rendered, failure, cause._replace(related=related)))


def _in_values(helm: HelmSource, failure: Failure, diagnosis: Diagnosis) -> Diagnosis:
    name = _key_of(helm.source, failure.node)
    if failure.node and name and (given := given_value(helm, name, failure.node)):
        return diagnosis._replace(at=given.location())
    if (
        isinstance(failure.node, Scalar)
        and failure.node.text
        and not is_null(failure.node)
        and "non-string" in failure.error
    ):
        diagnosis = diagnosis._replace(fix="quote the value in the template, as with  | quote")
    from preflight.bisect.render import culprit_values

    first, *others = culprit_values(helm.rendered) or [failure.location]
    return diagnosis._replace(at=first, related=tuple(others))


def _key_of(source: RenderedSource, value: Node | None) -> str | None:
    entries = (
        entry for item in source.objects for _, found in string_maps(item) for entry in found.entries_at().items()
    )
    return next((name for name, entry in entries if entry.value is value), None)
