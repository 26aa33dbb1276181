"""An Application that the controller refuses before it reads a source."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.argocd.api.schema import admit
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedApplication

_DIAGNOSES = {
    "converting YAML": Diagnosis("This Application is not valid YAML, so it cannot be applied", "correct the YAML"),
    "both name and server": Diagnosis("The destination has both a name and a server", "keep one of the two"),
    "server missing": Diagnosis("The destination names no cluster", "add  name: in-cluster  or a server"),
    "targetRevision is required": Diagnosis(
        "This chart has no version", "add  targetRevision  with the chart's version"
    ),
    "repoURL and either": Diagnosis(
        "This source does not say what to render", "give it a repoURL, and a path (. for the top) or a chart"
    ),
    "special characters": Diagnosis("This ref is not a valid name", "use only letters, digits, _ and -, with no $"),
    "same `ref` key": Diagnosis("Two sources have the same ref", "rename one"),
}


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    problems = admit(rendered.application.node, rendered.settings.release) if rendered.refusal else []
    if rendered.refusal and all(problem.error != rendered.refusal.error for problem in problems):
        diagnosis = diagnose(rendered.refusal, _DIAGNOSES) or Diagnosis("Argo CD refuses this Application")
        yield failed(rendered, rendered.refusal, diagnosis)
