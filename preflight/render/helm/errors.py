"""The one reader of Helm's errors: their cause, and the place in the user's files that they are about."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.helm_command import INLINE_FILE
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import KeyPath, Node, Scalar, dotted
from preflight.helm.chart import Chart
from preflight.helm.values import read_values
from preflight.model.files import Location, SourceFile
from preflight.render.helm.broken_schema import at_pointer, at_reference, read_schema
from preflight.render.helm.ignore import Ignore
from preflight.render.helm.invalid_output import at_invalid_line
from preflight.render.job import Job
from preflight.snapshot.applications import HelmInputs

_TEMPLATE = re.compile(r"([^\s():\"]+/templates/[^\s():\"]+)(?::(\d+))?")
_SCHEMA_PATH = re.compile(r"^ *- (?:at '(?P<pointer>[^']*)'|(?P<dotted>\(root\)|[\w./-]+)): ", re.MULTILINE)
_SCHEMA_CHART = re.compile(r"^(\S+):$", re.MULTILINE)
_NO_SCHEMA = re.compile(r'"file:///values\.schema\.json[^"]*" is not valid against metaschema')
_NO_TARGET = re.compile(r'in "file:///values\.schema\.json(#[^"]*)" not found')
_EXTRA_KEY = re.compile(r"additional propert(?:y|ies) '([^']+)'|Additional property (\S+) is not allowed")
_VALUE_AT_FAULT = re.compile(r"at <[^>]*?\.Values((?:\.\w+)+)")
_IN_TEMPLATE = r"^Error: (?:template: )?[^\s]+/templates/"
# The first that fits counts. What a chart says with `fail` or `required` may hold any words, so it comes first.
_CAUSES = {
    r"^Error: execution error at \(": Cause.CHART_REFUSES,
    r"^Error: values don't meet the specifications": Cause.VALUES_SCHEMA,
    r"^Error: parse error (?:at|in) \(": Cause.TEMPLATE_SYNTAX,
    r"^Error: YAML parse error on": Cause.PRINTS_INVALID_YAML,
    rf"{_IN_TEMPLATE}.*(?:parse error at|function \S+ not defined)": Cause.TEMPLATE_SYNTAX,
    rf"{_IN_TEMPLATE}.*no template \S+ associated": Cause.TEMPLATE_UNDEFINED,
    rf"{_IN_TEMPLATE}.*wrong number of args for": Cause.ARGUMENT_COUNT,
    rf"{_IN_TEMPLATE}.*(?:invalid value; expected|nil pointer)": Cause.VALUE_UNSET,
    rf"{_IN_TEMPLATE}.*expected string": Cause.VALUE_NOT_A_STRING,
    _IN_TEMPLATE: Cause.TEMPLATE_FAILS,
    r"^Error: failed parsing --set": Cause.PARAMETER_SYNTAX,
    r"^Error: failed to parse |cannot load values\.yaml": Cause.VALUES_SYNTAX,
    r"^Error: chart requires kubeVersion": Cause.CHART_KUBE_VERSION,
    r"^Error: double-star": Cause.IGNORE_SYNTAX,
    r"^Error: library charts are not installable": Cause.LIBRARY_CHART,
    r"^Error: (?:invalid )?release name": Cause.RELEASE_NAME,
    r"Chart\.yaml|chart\.metadata|cannot load": Cause.CHART_METADATA,
}


def cause_of(error: str) -> Cause:
    return next((cause for words, cause in _CAUSES.items() if re.search(words, error, re.DOTALL)), Cause.HELM_FAILS)


def helm_failure(
    error: str, job: Job, inputs: HelmInputs, chart: Chart, values: Sequence[SourceFile], debug: Callable[[], bytes]
) -> Failed:
    """`debug` gives the output of the same command with --debug."""
    cause, where, ignore = cause_of(error), None, Ignore(chart.files)
    if cause is Cause.IGNORE_SYNTAX and (pattern := ignore.double_star):
        return Failed(cause, error, pattern.location)
    if "Chart.yaml file is missing" in error and (pattern := ignore.hiding("Chart.yaml")):
        return Failed(Cause.CHART_IGNORED, error, pattern.location)
    if cause is Cause.VALUES_SCHEMA and (broken := _broken_schema(error, chart)):
        return broken
    if cause is Cause.VALUES_SYNTAX:
        where = _in_values(error, job, [*values, *_defaults(error, chart)])
        own = (one.file for one in inputs.value_files if one.passed and one.tree is job.repositories.tree)
        cause = Cause.OWN_VALUE_FILE_SYNTAX if where and where.file in own else cause
    violation, is_extra = _schema_violation(error, chart) if cause is Cause.VALUES_SCHEMA else ((), False)
    place = (
        where
        or (_last_to_set(violation, job, inputs, chart, values) if violation else None)
        or _in_template(error, chart)
        or _in_application(cause, error, job, inputs)
        or _in_chart_metadata(cause, error, chart)
    )
    spec = job.source.written
    failed = Failed(cause, error, place or spec.get("chart") or field(spec, "path"))
    if is_extra:
        failed.failure = failed.failure._replace(refused_key=violation)
    if cause is not Cause.CHART_REFUSES and (chains := _VALUE_AT_FAULT.findall(error)):
        template = error.partition(":\n")[0].split(" executing")[0]
        subcharts = re.findall(r"/charts/([^/]+)(?=/(?:charts|templates)/)", template)
        path = (*subcharts, *chains[-1].split(".")[1:])
        failed.failure = failed.failure._replace(value_path=path, subchart_steps=len(subcharts))
    if cause is Cause.PRINTS_INVALID_YAML and (named := re.search(r"error on (.+?): error ", error)):
        failed.failure = at_invalid_line(failed.failure, named[1], debug(), chart)
    return failed


def _defaults(error: str, chart: Chart) -> list[SourceFile]:
    members = chart.family() if "cannot load values.yaml" in error else ()
    return [member.files["values.yaml"] for member in members if "values.yaml" in member.files]


def _in_values(error: str, job: Job, files: Sequence[SourceFile]) -> Location | None:
    for file in files:
        if f"failed to parse {file.path}:" not in error and "cannot load values.yaml" not in error:
            continue
        text = job.source.spec.get("helm", "values")
        written = embedded_file(text) if file.path == INLINE_FILE and isinstance(text, Scalar) else file
        if problem := read_values(written, job.environment.release.helm_major).error:
            return problem.location
    return None


def _broken_schema(error: str, chart: Chart) -> Failed | None:
    """Helm blames the values also when it cannot use the schema."""
    files = {name: member.files.get("values.schema.json") for _, name, member in _members(chart)}
    parts = _SCHEMA_CHART.split(error)
    for name, said in zip(parts[1::2], map(str.strip, parts[2::2]), strict=True):
        if said.startswith("- ") or not (file := files.get(name)):
            continue
        if isinstance(schema := read_schema(file), Location):
            return Failed(Cause.SCHEMA_SYNTAX, error, schema)
        if _NO_SCHEMA.match(said):
            pointer = max((match["pointer"] or "" for match in _SCHEMA_PATH.finditer(said)), key=len, default="")
            return Failed(Cause.SCHEMA_INVALID, error, at_pointer(schema, pointer))
        if target := _NO_TARGET.search(said):
            return Failed(Cause.SCHEMA_INVALID, error, at_reference(schema, target[1]))
    return None


def _schema_violation(error: str, chart: Chart) -> tuple[KeyPath, bool]:
    """The first value that the error names, from the top chart down, and whether its key is not allowed at all."""
    if not (match := _SCHEMA_PATH.search(error)):
        return (), False
    steps = match["pointer"].split("/")[1:] if match["dotted"] is None else match["dotted"].split(".")
    steps = [step.replace("~1", "/").replace("~0", "~") for step in steps if step != "(root)"]
    path = tuple(int(step) if step.isdecimal() else step for step in steps)
    extra = _EXTRA_KEY.match(error, match.end())
    names = _SCHEMA_CHART.findall(error, 0, match.start() + 1)
    prefix = next((found for found, name, _ in _members(chart) if [name] == names[-1:]), ())
    return (*prefix, *path, *([extra[1] or extra[2]] if extra else [])), bool(extra)


def _members(chart: Chart, name: str = "", prefix: KeyPath = ()) -> Iterator[tuple[KeyPath, str, Chart]]:
    """For the chart and each below it, the key of its values, the name that Helm calls it by, and itself."""
    yield prefix, name or chart.name, chart
    for dependency in chart.dependencies:
        yield from _members(dependency.chart, dependency.name, (*prefix, dependency.name))


def _last_to_set(path: KeyPath, job: Job, inputs: HelmInputs, chart: Chart, files: Sequence[SourceFile]) -> Node | None:
    if parameter := next((p for p in inputs.parameters if p.name == dotted(path)), None):
        return parameter.node
    major = job.environment.release.helm_major
    defaults = [chart.defaults(major)] if chart.defaults(major).file.local else []
    given = (read_values(file, major).values for file in files if file.path != INLINE_FILE)
    layers = [*defaults, *given, inputs.inline_values]
    return next((key for layer in reversed(layers) if layer and (key := layer.key_at(*path))), None)


def _in_template(error: str, chart: Chart) -> Location | None:
    """The innermost of the templates that the error names with a line."""
    named = _TEMPLATE.findall(error)
    for source, line in reversed([one for one in named if one[1]] or named):
        if found := chart.find(source):
            return found[1].at(int(line or 1))
    return None


def _in_application(cause: Cause, error: str, job: Job, inputs: HelmInputs) -> Node | None:
    if cause is Cause.RELEASE_NAME:
        return job.source.spec.get("helm", "releaseName") or field(job.application.node, "metadata", "name")
    if cause is Cause.PARAMETER_SYNTAX and inputs.parameters:
        key = re.search(r'key "([^"]*)"', error)
        named = (p for p in inputs.parameters if key and key[1] in f"{p.name}={p.value}")
        return next(named, inputs.parameters[0]).node
    return None


def _in_chart_metadata(cause: Cause, error: str, chart: Chart) -> Node | Location | None:
    if cause is Cause.CHART_KUBE_VERSION:
        return chart.metadata.get("kubeVersion")
    if cause is not Cause.CHART_METADATA:
        return None
    if named := re.search(r"chart\.metadata\.(\w+)", error):
        return field(chart.metadata, named[1])
    if "cannot load Chart.yaml" in error:
        line = re.search(r"line (\d+)", error)
        return chart.files["Chart.yaml"].at(int(line[1]) if line else 1)
    return None
