"""Chooses how a source with a `plugin` block is rendered: by the user's command, or as the config says."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.plugins import ANY_PLUGIN, RendersAs
from preflight.argocd.repo_server.helm_command import Capabilities, capabilities
from preflight.argocd.repo_server.plugin_variables import plugin_variables
from preflight.argocd.repo_server.source_types import SourceType, discovered_type
from preflight.documents import nodes
from preflight.files.paths import joined
from preflight.model.errors import GapReason, Unchecked
from preflight.model.files import SourceFile
from preflight.render.helm.source import plan_helm
from preflight.render.job import Job, Plan
from preflight.render.kustomize.source import plan_kustomize
from preflight.render.plugin.command import plan_command
from preflight.render.plugin.helm_options import as_helm_source
from preflight.snapshot.environment import Environment

# Most plugins that wrap Kustomize exist to give it one of these, and argocd-cm's options do not reach them.
_KUSTOMIZE_OPTIONS = ("--enable-helm", "--load-restrictor=LoadRestrictionsNone")


def way_to_render(spec: nodes.Node, environment: Environment, commands: Mapping[str, str]) -> RendersAs | str:
    """What the plugin renders as, or else its command. Raises Unchecked if neither is known."""
    name = spec.string_at("plugin", "name") or ANY_PLUGIN
    for key in (name, ANY_PLUGIN):
        if way := commands.get(key) or environment.plugins.get(key):
            return way
    plugin = "a plugin with no name" if name == ANY_PLUGIN else f"the plugin {name}"
    raise Unchecked(
        f'{plugin} renders this source; say what it renders as, as in plugins."{name}" = "kustomize" in '
        f".preflight.toml, or run it with --plugin '{name}=COMMAND'",
        GapReason.PLUGIN,
    )


def plan_plugin(job: Job) -> Plan:
    source, environment = job.source, job.environment
    name = source.spec.string_at("plugin", "name")
    job.require_known(name)
    way = way_to_render(source.spec, environment, job.tools.runtime.commands)
    # A command's output is final, unless the config names the plugin too: then the command only stands in for it.
    source.has_placeholders |= isinstance(way, RendersAs) or name in environment.plugins
    if not isinstance(way, RendersAs):
        return plan_command(job, way, _variables(job))
    kind = discovered_type(job.tree, source.folder) if way is RendersAs.AUTO else SourceType(way.title())
    if kind is SourceType.HELM:
        source.spec, source.type = as_helm_source(source.spec, _variables(job)), kind
        return plan_helm(job)
    if kind is SourceType.KUSTOMIZE:
        source.type = kind
        with_options = environment._replace(kustomize_options=_KUSTOMIZE_OPTIONS)
        return plan_kustomize(dataclasses.replace(job, environment=with_options))
    return _plan_manifests(job)


def _variables(job: Job) -> dict[str, str]:
    spec, environment = job.source.spec, job.environment
    given = Capabilities(environment.kube_version, environment.api_versions)
    cluster = capabilities(job.application, spec, "plugin", given, environment.release)
    return plugin_variables(field(spec, "plugin"), job.variables, cluster, environment.release)


def _plan_manifests(job: Job) -> Plan:
    """As argocd-vault-plugin reads a folder: at every depth, and with no file passed over."""
    folder = job.source.folder
    paths = [path for path in job.tree.walk(folder) if path.endswith((".yaml", ".yml", ".json"))]
    job.source.manifest_paths = tuple(path.removeprefix(f"{folder}/") for path in paths)
    files = [job.read(job.tree, joined(folder, path)) for path in job.source.manifest_paths]
    return Plan(
        files,
        lambda: [item for file in files for item in _objects_in(job, file)],
        lambda: [file.digest for file in files],
    )


def _objects_in(job: Job, file: SourceFile) -> list[nodes.Mapping]:
    try:
        return job.decode(file)
    except Failed as failed:
        raise Failed(Cause.PLUGIN_INPUT, str(failed), failed.failure.location) from None
