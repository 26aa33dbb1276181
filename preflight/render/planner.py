"""Reads all that an Application is made from, in the order in which Argo CD would find its faults. No tool runs."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from preflight.argocd.api import schema
from preflight.argocd.application import Application
from preflight.argocd.controller.spec import field, normalized, refusal_of
from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.plugins import ANY_PLUGIN
from preflight.argocd.repo_server.overrides import overridden, override_names
from preflight.argocd.repo_server.source_types import SourceType, names_no_tool, source_folder, source_type
from preflight.argocd.repo_server.variables import build_variables
from preflight.documents import nodes
from preflight.documents.errors import DecodeError
from preflight.documents.parse import parse_yaml
from preflight.files.paths import joined
from preflight.model.errors import Gap, GapReason, PreflightError
from preflight.render.directory.source import plan_directory
from preflight.render.helm.source import plan_helm
from preflight.render.job import Draft, Inputs, Job, Plan, require_known
from preflight.render.kustomize.source import plan_kustomize
from preflight.render.plugin.children import inherit_placeholders
from preflight.render.plugin.source import plan_plugin, way_to_render
from preflight.render.repositories import Repositories
from preflight.render.source_trees import named_paths, open_git, open_refs, open_source
from preflight.render.tools import Tools
from preflight.snapshot.applications import Request
from preflight.snapshot.environment import Environment
from preflight.system.once import Once

_PLANNERS = {
    SourceType.DIRECTORY: plan_directory,
    SourceType.HELM: plan_helm,
    SourceType.KUSTOMIZE: plan_kustomize,
    SourceType.PLUGIN: plan_plugin,
}


class Planned(NamedTuple):
    request: Request
    admission: tuple[schema.SchemaProblem, ...]
    refusal: Failure | None
    sources: list[Draft]
    inputs: Inputs


class Planner(NamedTuple):
    repositories: Repositories
    tools: Tools
    once: Once

    def plan(self, request: Request, edits: Mapping[str, bytes] | None = None, is_fresh: bool = False) -> Planned:
        application, release = request.application, request.environment.release
        admission, inputs = tuple(schema.admit(application.node, release)), Inputs()
        stored = dataclasses.replace(application, node=schema.stored(application.node, release))
        if refusal := refusal_of(stored, admission, release):
            return Planned(request, admission, refusal, [], inputs)
        inputs.paths.update(named_paths(self.repositories, stored))
        sources = []
        for written, kept in zip(application.sources, stored.sources, strict=False):
            sources.append(source := Draft(written, kept if stored.has_multiple_sources else normalized(kept)))
            with recorded(source):
                inherit_placeholders(request, source)
                job = self._job(request.environment, stored, source, inputs)
                source.plan = _plan(dataclasses.replace(job, edits=edits or {}, is_fresh=is_fresh))
        return Planned(request, admission, None, sources, inputs)

    def plan_kustomization(self, environment: Environment, folder: str, at: nodes.Mapping, inputs: Inputs) -> Draft:
        """For what `kubectl apply -k` would make of a folder of the checked tree, as many roots are installed."""
        spec, tree = nodes.node_from({"path": folder}, at), self.repositories.tree
        source = Draft(spec, spec, SourceType.KUSTOMIZE, tree, folder, is_local=True)
        with recorded(source):
            job = Job(
                environment, self.tools, self.repositories, self.once, Application(at), source, tree, {}, {}, {}, inputs
            )
            source.plan = plan_kustomize(job)
        return source

    def _job(self, environment: Environment, application: Application, source: Draft, inputs: Inputs) -> Job:
        repositories, spec, release = self.repositories, source.spec, environment.release
        require_known(application, [spec.string_at(name) for name in ("repoURL", "targetRevision", "chart", "path")])
        is_ref = spec.string_at("ref") and not spec.string_at("path") and not spec.string_at("chart")
        if not is_ref and spec.get("plugin") and not repositories.is_own(spec.string_at("repoURL")):
            source.type = SourceType.PLUGIN
            way_to_render(spec, environment, self.tools.runtime.commands)  # Nothing is fetched in vain.
        source.type = SourceType.REF if is_ref else None
        revision = (
            open_git(repositories, spec, release) if is_ref else open_source(repositories, spec, release, inputs.paths)
        )
        source.tree, source.is_local = revision.tree, revision.tree is repositories.tree
        if not is_ref and not spec.string_at("chart"):
            source.folder = source_folder(revision.tree, spec)
        refs = {} if is_ref else open_refs(repositories, application, spec, revision, release, inputs.paths)
        variables = build_variables(application, spec, revision.name, release, environment.argocd_namespace)
        shared = (environment, self.tools, repositories, self.once)
        return Job(*shared, application, source, revision.tree, refs, variables, {}, inputs)


@contextlib.contextmanager
def recorded(source: Draft) -> Iterator[None]:
    """Whatever goes wrong costs this source only."""
    try:
        yield
    except Failed as failed:
        source.failure = failed.failure
    except PreflightError as error:
        source.gap = error.gap
    except RecursionError:
        path = field(source.written, "path").location().path
        source.gap = Gap(GapReason.LIMIT, f"{path}: the source is nested too deeply to check")


def _plan(job: Job) -> Plan:
    source = job.source
    if source.type is SourceType.REF:
        return Plan((), list, list)
    job.depends_on(job.tree, source.folder)
    _apply_overrides(job)
    source.type = source_type(job.tree, source.folder, source.spec)
    source.has_placeholders |= ANY_PLUGIN in job.environment.plugins and names_no_tool(source.spec)
    return _PLANNERS[source.type](job)


def _apply_overrides(job: Job) -> None:
    source = job.source
    for name in override_names(job.application.instance_name(job.environment.argocd_namespace)):
        if not job.tree.is_file(path := joined(source.folder, name)):
            continue
        file, prefix = job.read(job.tree, path), f"error while parsing source parameters: {path}"
        try:
            override = parse_yaml(file).root
            if not isinstance(override, nodes.Mapping):
                raise DecodeError("Invalid JSON Patch", override or file.at(1))
            source.spec = overridden(source.spec, override)
            source.overrides.append(override)
        except DecodeError as error:
            raise Failed(Cause.OVERRIDE_FILE, f"{prefix}: {error}", error.location) from None
        except Failed as failed:
            raise Failed(Cause.OVERRIDE_FILE, f"{prefix}: {failed}", failed.failure.location) from None
