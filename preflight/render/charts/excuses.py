"""Failures for which a chart is not at fault, and which therefore leave that set of values unchecked."""

from __future__ import annotations

import dataclasses
import re

from preflight.argocd.failures import Cause, Failure
from preflight.argocd.repo_server.source_types import is_outside
from preflight.documents.nodes import KeyPath
from preflight.files.paths import joined
from preflight.helm.chart import load_chart
from preflight.model.errors import Gap, GapReason
from preflight.render.helm.dependencies import dependency_folders
from preflight.snapshot.applications import RenderedApplication, RenderedSource
from preflight.snapshot.resources import Output

_TO_FILL_IN = re.compile(r"\{\{|\{%|\$\{|<[A-Z_]+>|@[A-Z_]+@")
# The two libraries with which Helm has checked values.schema.json.
_VIOLATION = re.compile(r"^\s*- (?:at '/?([^']*)'|([\w.()-]+)): (.*)", re.MULTILINE)
_MISSING = re.compile(r"missing propert(?:y|ies) (.*)|(\S+) is required")
# As in `image: nginx:` with no tag, or a line that starts with the colon of a missing key.
_EMPTY_SLOT = re.compile(r"> \|(?:.*: +(?:\S*:$|[@,])|[\s-]*:(?: |$))")
_LACKING = "the chart's defaults lack a value that it needs; to check it, put values in its ci/ folder"


def excused(rendered: RenderedApplication, *, rendered_before: bool) -> RenderedApplication:
    source = rendered.sources[0] if rendered.sources else None
    if not source or not source.failure:
        return _unless_nameless(rendered, source) if source and not rendered_before else rendered
    gap = _of_the_surroundings(rendered, source, source.failure) or _for_another_tool(source.failure)
    if not gap and not rendered_before and _lacks_a_value(rendered, source, source.failure):
        gap = Gap(GapReason.VALUES_NEEDED, f"{_LACKING}: {source.failure.error.removeprefix('Error: ')}")
    if not gap:
        return rendered
    return dataclasses.replace(rendered, sources=(dataclasses.replace(source, failures=(), gap=gap),))


def _unless_nameless(rendered: RenderedApplication, source: RenderedSource) -> RenderedApplication:
    """Helm prints an object whose name is an unset value, and only the sync would fail."""
    for resource in source.resources if source.helm and not source.helm.value_files else ():
        name = None if resource.key.name else rendered.node_of(resource).get("metadata", "name")
        if name and name.plain() in (None, "") and "{{" in (at := name.location()).text:
            gap = Gap(GapReason.VALUES_NEEDED, f"{_LACKING}: {at.path}:{at.line} prints no name")
            blank = dataclasses.replace(source, resources=(), output=Output(), gap=gap)
            return dataclasses.replace(rendered, sources=(blank,), digest=None)
    return rendered


def _of_the_surroundings(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> Gap | None:
    if failure.cause is Cause.CHART_KUBE_VERSION:
        version = rendered.environment.kube_version
        message = f"the chart is not for Kubernetes {version}; name another version with --kube-version"
        return Gap(GapReason.CLUSTER_APIS, message)
    if failure.cause is Cause.LINK_OUTSIDE and not failure.location.path.startswith(_shown_folder(rendered, source)):
        return Gap(GapReason.NOT_FOLLOWED, f"{failure.location.path} is a link that leaves the repository")
    if failure.cause is Cause.DEPENDENCY and any(map(is_outside, dependency_folders(rendered.tree, source.folder))):
        message = "a dependency of the chart lies outside the folder; check a folder that holds both"
        return Gap(GapReason.NOT_CHECKED_OUT, message)
    return None


def _shown_folder(rendered: RenderedApplication, source: RenderedSource) -> str:
    return rendered.tree.shown(joined(source.spec.string_at("path"), "Chart.yaml")).removesuffix("Chart.yaml")


def _for_another_tool(failure: Failure) -> Gap | None:
    """Values that a test script fills in, or the skeleton from which new charts are made."""
    at = failure.location
    is_skeleton = b"<CHARTNAME>" in at.file.data
    is_template = failure.cause in (Cause.OWN_VALUE_FILE_SYNTAX, Cause.CHART_METADATA) and _TO_FILL_IN.search(at.text)
    if is_skeleton or is_template:
        return Gap(GapReason.PLACEHOLDER, f"{at.path}:{at.line} is a template for another tool")
    return None


def blank_in_schema(rendered: RenderedApplication) -> list[KeyPath]:
    """The values that the chart's schema refuses because they are missing or empty."""
    found: list[KeyPath] = []
    for pointer, dotted, said in _VIOLATION.findall(rendered.failure.error if rendered.failure else ""):
        steps = pointer.split("/") if pointer else dotted.removeprefix("(root)").split(".")
        path = tuple(int(step) if step.isdecimal() else step for step in steps if step)
        missing = _MISSING.fullmatch(said)
        found += [(*path, name) for name in re.findall(r"[\w.-]+", missing[1] or missing[2])] if missing else []
        found += [path] * bool(path and _is_blank(rendered, path))
    return found


def _lacks_a_value(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> bool:
    if not source.helm or source.helm.value_files:
        return False
    if failure.cause is Cause.VALUES_SCHEMA:
        return bool(blank_in_schema(rendered))
    if failure.cause in (Cause.VALUE_NOT_A_STRING, Cause.TEMPLATE_FAILS):
        return _is_blank(rendered, failure.value_path) if failure.value_path else " nil" in failure.error
    if failure.cause is Cause.PRINTS_INVALID_YAML:
        return "{{" in failure.location.text and any(map(_EMPTY_SLOT.match, failure.printed))
    return failure.cause in (Cause.CHART_REFUSES, Cause.VALUE_UNSET)


def _is_blank(rendered: RenderedApplication, path: KeyPath) -> bool:
    charts = (load_chart(source.helm.chart) for source in rendered.sources if source.helm)
    node = next(charts).defaults(rendered.environment.release.helm_major).get(*path)
    return node is None or node.plain() in (None, "", [], {})
