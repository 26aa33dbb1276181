"""Helm, Kustomize or Jsonnet fails on a source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.failures import Fault, failing_sources
from preflight.analysis.helm_source import HelmSource, key_location, source_location
from preflight.analysis.kustomize_causes import failing_option
from preflight.analysis.parameter_causes import misnamed_parameter, mistyped_parameters, refused_parameter
from preflight.documents.nodes import KeyPath, dotted
from preflight.model.findings import Finding
from preflight.snapshot.applications import Failure, RenderedApplication, RenderedSource, SourceType

_HELM = {
    "release name": Diagnosis(
        "Helm refuses the release name, which is the Application's name unless releaseName is set",
        "set helm.releaseName to at most 53 lower-case letters, digits and dashes",
    ),
    "chart requires kubeVersion": Diagnosis(
        "The chart does not accept the Kubernetes version", "if the cluster has another, give it with --kube-version"
    ),
    "failed to parse|cannot load values.yaml": Diagnosis("Helm cannot parse these values", "correct the YAML"),
    "don't meet the specifications": Diagnosis(
        "The values do not fit the chart's values.schema.json", "set what the error names"
    ),
    "execution error at": Diagnosis("The chart refuses these values", "set what its message asks for"),
    "parse error at|function .* not defined": Diagnosis("This template does not parse"),
    "no template .* associated": Diagnosis("This includes a template that is not defined"),
    "YAML parse error on": Diagnosis(
        "With these values, the template prints invalid YAML", "see the output with  helm template --debug"
    ),
    "library charts are not installable": Diagnosis(
        "A library chart cannot be deployed", "point path at a chart that uses it"
    ),
    "invalid value; expected|nil pointer": Diagnosis(
        "The template uses a value that is not set", "set it, or give it a default"
    ),
    r"Chart\.yaml|chart\.metadata": Diagnosis("Helm refuses the chart's Chart.yaml"),
}
_KUSTOMIZE = {
    "must specify --enable-helm": Diagnosis(
        "Kustomize loads a chart only with --enable-helm",
        "set kustomize.buildOptions in argocd-cm, and the same option in .preflight.toml",
    ),
    "is not in or below": Diagnosis(
        "Kustomize reads no file outside the kustomization's folder", "refer to a folder instead"
    ),
    "no such file or directory": Diagnosis(
        "The kustomization names a file that does not exist", "correct the path, or add the file"
    ),
    "already registered id": Diagnosis("The kustomization gets one object twice", "list it once, or make one a patch"),
}
_VALUE_AT_FAULT = re.compile(r"at <[^>]*?\.Values((?:\.\w+)+)")
_LOOKUP = re.compile(r"\blookup\s+[\"$.(]")
_LINES_ABOVE = 8


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for source, failure in failing_sources(rendered, Fault.TOOL):
        if not source.helm:
            yield failed(rendered, failure, _with_source(_other_tool(rendered, source, failure), source, failure))
            continue
        helm = HelmSource(rendered, source, source.helm)
        diagnosis = (
            (refused_parameter(helm) if "failed parsing --set" in failure.error else None)
            or misnamed_parameter(helm)
            or mistyped_parameters(helm)
            or _value_at_fault(helm, failure)
            or _after_lookup(failure)
            or diagnose(failure, _HELM)
            or Diagnosis("Helm cannot render this chart")
        )
        if diagnosis.at:
            diagnosis = diagnosis._replace(related=(*diagnosis.related, failure.location._replace(label="fails here")))
        yield helm.placed(failed(rendered, failure, _with_source(diagnosis, source, failure)))


def _with_source(diagnosis: Diagnosis, source: RenderedSource, failure: Failure) -> Diagnosis:
    location = source_location(source, "rendered for this source")
    if (diagnosis.at or failure.location).path == location.path:
        return diagnosis
    return diagnosis._replace(related=(*diagnosis.related, location))


def _other_tool(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> Diagnosis:
    if source.type is SourceType.KUSTOMIZE:
        has_no_place = failure.node is None and failure.location.line == 1
        option = failing_option(rendered, source) if has_no_place else None
        return option or diagnose(failure, _KUSTOMIZE) or Diagnosis("Kustomize cannot build this source")
    return Diagnosis("Jsonnet cannot evaluate this file")


def _after_lookup(failure: Failure) -> Diagnosis | None:
    file, line = failure.location.file, failure.location.line
    is_at_run_time = "/templates/" in failure.error and "parse error" not in failure.error
    for number in range(line, max(line - _LINES_ABOVE, 0), -1) if is_at_run_time else ():
        if _LOOKUP.search(file.line_text(number)):
            message = "Helm fails just after a lookup, which never finds anything under Argo CD"
            fix = "handle the empty result, or take the data from values"
            return Diagnosis(message, fix, related=(file.at(number, "asks the cluster"),))
    return None


def _value_at_fault(helm: HelmSource, failure: Failure) -> Diagnosis | None:
    """The value that the template was evaluating, where the user has set it or a map above it."""
    chains = _VALUE_AT_FAULT.findall(failure.error)
    if not chains:
        return None
    subcharts = re.findall(
        r"/charts/([^/]+)(?=/(?:charts|templates)/)", failure.error.partition(":\n")[0].split(" executing")[0]
    )
    path: KeyPath = (*subcharts, *chains[-1].split(".")[1:])
    for length in range(len(path), len(subcharts), -1):
        node = helm.user.get(*path[:length])
        if node and (length == len(path) or not isinstance(node.plain(), dict)):
            key = dotted(path[:length])
            fix = (
                "quote it"
                if "expected string" in failure.error and not node.items_at()
                else "give it the type that the chart's default has"
            )
            return Diagnosis(
                f"The chart's template cannot use this value of {key}", fix, key_location(helm.user, path[:length])
            )
    if "nil pointer" in failure.error or "invalid value" in failure.error:
        return Diagnosis(
            f"The template needs {dotted(path)}, which is not set", "set it, or give it a default in the chart"
        )
    return None
