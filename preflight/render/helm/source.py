"""Renders a Helm source."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.cluster_apis import cluster_apis
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server import helm_command
from preflight.argocd.repo_server.helm_command import Capabilities, Parameter
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Mapping, Node, Scalar, is_null
from preflight.files.paths import joined
from preflight.helm.chart import load_chart
from preflight.helm.values import read_values
from preflight.model.errors import GapReason, Unchecked
from preflight.model.files import SourceFile
from preflight.render.helm.chart_files import ChartFiles, read_chart
from preflight.render.helm.dependencies import dependency_folders, originals, with_dependencies
from preflight.render.helm.errors import cause_of, helm_failure
from preflight.render.helm.origins import helm_output
from preflight.render.helm.schemas import ConfinedChart
from preflight.render.helm.value_files import file_parameters, list_value_files, missing_files, passed_files
from preflight.render.job import Job, Plan
from preflight.render.tool_errors import error_text
from preflight.render.tools import write_files
from preflight.snapshot.applications import HelmInputs
from preflight.system.processes import Finished

_STAND_IN = "unknown"
"""For the part of a release's name or namespace that a generator supplies."""
_API_TEST = re.compile(r'APIVersions\.Has "([\w./-]+)"')
_FAILS_UNDER_ANY_NAME = (
    Cause.TEMPLATE_SYNTAX,
    Cause.PRINTS_INVALID_YAML,
    Cause.VALUES_SYNTAX,
    Cause.OWN_VALUE_FILE_SYNTAX,
    Cause.CHART_METADATA,
)


def plan_helm(job: Job) -> Plan:
    spec, release = job.source.spec, job.environment.release
    job.require_known(spec.string_at("helm", "version"), spec.string_at("helm", "kubeVersion"))
    helm_command.check_helm_version(spec, release)
    for folder in dependency_folders(job.tree, job.source.folder):
        job.depends_on(job.tree, folder)
    chart = job.once((job.tree, job.source.folder), lambda: read_chart(job.tree, job.source.folder)).edited(job.edits)
    parameters = helm_command.set_parameters(spec, job.variables, release)
    name = helm_command.release_name(job.application, spec)
    inputs = job.source.helm = HelmInputs(name, chart, (), cache(partial(_inline_node, job)), tuple(parameters))
    inputs = job.source.helm = replace(inputs, value_files=tuple(list_value_files(job)))
    defaults = joined(job.source.folder, "values.yaml")
    job.inputs.has_listing |= any(one.tree and (not one.file or one.path == defaults) for one in inputs.value_files)
    if not chart.is_file("Chart.yaml"):
        path = joined(job.source.folder, "Chart.yaml")
        error = f"error reading helm chart from {path}: open {path}: no such file or directory"
        raise Failed(Cause.CHART_YAML_MISSING, error, spec.key_at("helm") or field(spec, "path"))
    job.source.further = missing_files(inputs.value_files)
    files = passed_files(job, inputs.value_files)
    set_files = file_parameters(job)
    inputs = job.source.helm = replace(inputs, parameters=(*parameters, *(parameter for parameter, _ in set_files)))
    # An edited chart is not kept: a bisection makes hundreds.
    built = with_dependencies(job, chart) if job.edits else job.once(chart, lambda: with_dependencies(job, chart))
    inputs = job.source.helm = replace(inputs, chart=built, originals=originals(job, chart) if built is chart else {})
    if inline := helm_command.inline_values(spec):
        files.append(SourceFile(helm_command.INLINE_FILE, inline))
    job.require_known(
        inline, [entry.plain() for entry in spec.items_at("helm", "valueFiles")], [p.value for p in inputs.parameters]
    )
    given = SourceFile("parameters", " ".join(parameter.value for parameter in inputs.parameters).encode())
    content = [*built.content.values(), *files, *(file for _, file in set_files), given]

    def made_from() -> list[str | bytes]:
        unbuilt = (file for original in inputs.originals.values() for file in original.values())
        files_read = (file.digest for file in (*content[len(built.content) :], *unbuilt))
        places = (f"{one.path} {one.passed} {one.file and one.file.digest}" for one in inputs.value_files)
        keys = (job.tools.helm(release).version, built.digest, built.shown(""), *_confined(job, built).schemas.key)
        return [*keys, *files_read, *places, *(parameter.name for parameter in inputs.parameters)]

    return Plan(content, lambda: _objects(job, inputs, built, files, set_files), made_from)


def _confined(job: Job, chart: ChartFiles) -> ConfinedChart:
    confine = partial(ConfinedChart, chart, job)
    # An edited chart is not kept: a bisection makes hundreds.
    is_edited = job.edits and any(file.path in job.edits for file in chart.content.values())
    return confine() if is_edited else job.once((chart.digest, chart.shown("")), confine)


def _inline_node(job: Job) -> Node | None:
    values, text = (job.source.spec.get("helm", name) for name in ("valuesObject", "values"))
    if not is_null(values):
        return values
    if isinstance(text, Scalar) and text.value:
        return read_values(embedded_file(text), job.environment.release.helm_major).values
    return None


def _objects(
    job: Job,
    inputs: HelmInputs,
    chart: ChartFiles,
    values: Sequence[SourceFile],
    set_files: Sequence[tuple[Parameter, SourceFile]],
) -> list[Mapping]:
    helm, files = job.tools.helm(job.environment.release), [*values, *(file for _, file in set_files)]
    inputs.read_inline()  # Helm is not given values that are past a limit.
    confined = _confined(job, chart)

    def arguments(paths: Sequence[str]) -> list[str]:
        given = [parameter for parameter in inputs.parameters if parameter.flag != "--set-file"]
        for (parameter, _), path in zip(set_files, paths[len(values) :], strict=True):
            given.append(Parameter(parameter.node, parameter.flag, parameter.name, path))
        return _arguments(job, inputs.release_name, given, paths[: len(values)])

    def template(extra: Sequence[str] = ()) -> Finished:
        folder = confined.on_disk()
        with job.tools.scratch() as scratch:
            write_files(scratch, ((f"{index}.yaml", file.data) for index, file in enumerate(files)))
            paths = [f"../{scratch.name}/{index}.yaml" for index in range(len(files))]
            done = job.tools.run([helm.path, *arguments(paths), *extra], folder)
        error = (confined.schemas.explained(done.stderr) if done.code else b"").replace(bytes(folder), b".")
        for path, file in zip(paths, files, strict=True):
            error = error.replace(path.encode(), file.path.encode(errors="replace"))
        return done._replace(stderr=error)

    key: list[str | bytes] = [helm.version, chart.digest, *arguments([file.path for file in files])]
    key += [*(file.data for file in files), *confined.schemas.key, *["again"] * job.is_fresh]
    done = job.tools.remembered(key, template)
    if not done.code:
        return job.decode(helm_output(done.stdout, chart))
    may_have_more = not job.environment.api_versions and not job.application.is_hydrated
    if may_have_more and (apis := _apis_asked_for(chart, error_text(done.stderr))):
        # No real cluster has only the built-in APIs.
        extra = [word for api in apis for word in ("--api-versions", api)]
        if not job.tools.remembered([*key, *extra], lambda: template(extra)).code:
            raise Unchecked(
                f"the chart fails unless the cluster has certain APIs; name them, as in --api-versions {apis[0]}",
                GapReason.CLUSTER_APIS,
            )

    def debug() -> bytes:
        # It fails again, and only a success has its output kept.
        return job.tools.remembered([*key, "--debug"], lambda: Finished(0, template(["--debug"]).stdout, b"")).stdout

    failed = helm_failure(error_text(done.stderr), job, inputs, load_chart(chart), values, debug)
    if failed.failure.cause not in _FAILS_UNDER_ANY_NAME:
        job.require_known(inputs.release_name, job.variables["ARGOCD_APP_NAMESPACE"], job.source.spec.plain())
    raise failed


def _apis_asked_for(chart: ChartFiles, error: str) -> list[str]:
    """Those that a chart which stopped itself tests for. The ones that its message names come first."""
    members = load_chart(chart).family() if cause_of(error) is Cause.CHART_REFUSES else ()
    files = [file for member in members for file in member.templates.values()]
    return sorted(
        {api for file in files for api in _API_TEST.findall(file.text)}, key=lambda api: (api not in error, api)
    )


def _arguments(job: Job, name: str, parameters: Sequence[Parameter], value_files: Sequence[str]) -> list[str]:
    spec, environment = job.source.spec, job.environment
    if "{{" in name and "getHostByName" in name:
        raise Unchecked("the release name is a template that asks the network, so it is not given to Helm")
    cluster = Capabilities(environment.kube_version, cluster_apis(environment.kube_version, environment.api_versions))
    return helm_command.template_arguments(
        spec,
        name.replace(UNKNOWN, _STAND_IN),
        helm_command.release_namespace(job.application, spec, environment.release).replace(UNKNOWN, _STAND_IN),
        helm_command.capabilities(job.application, spec, "helm", cluster, environment.release),
        parameters,
        value_files,
        environment.release,
    )
