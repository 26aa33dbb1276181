"""Renders one Application: each source in turn, in the order in which Argo CD would find its faults."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Mapping

from preflight.argocd.api import schema
from preflight.argocd.application import Application
from preflight.argocd.controller.spec import SourceError, field, normalized, ref_sources, validate
from preflight.argocd.repo_server.overrides import overridden, override_names
from preflight.argocd.repo_server.source_types import SourceType, joined, source_folder, source_type
from preflight.argocd.repo_server.tracking import ObjectError, check_tracking, flatten
from preflight.argocd.repo_server.variables import build_variables
from preflight.documents import nodes
from preflight.documents.errors import DecodeError
from preflight.documents.parse import parse_yaml
from preflight.model.errors import PreflightError, Unchecked
from preflight.render.directory.source import plan_directory
from preflight.render.helm.source import plan_helm
from preflight.render.job import Failed, Job, Plan, require_known
from preflight.render.kustomize.source import plan_kustomize
from preflight.render.repositories import Repositories
from preflight.render.source_trees import open_git, open_refs, open_source
from preflight.render.submodules import empty_submodules, first_needed
from preflight.render.tools import Tools
from preflight.snapshot.applications import Failure, RenderedApplication, RenderedSource, Stage
from preflight.system.once import Once

Wanted = Callable[[RenderedApplication, list[Plan]], bool]
"""Asked once the inputs are known, before any tool runs."""

_PLUGIN = "a config management plugin renders this source, and plugins are never run"
_PLANNERS = {SourceType.DIRECTORY: plan_directory, SourceType.HELM: plan_helm, SourceType.KUSTOMIZE: plan_kustomize}


class Renderer:
    """Safe to share between threads."""

    def __init__(self, repositories: Repositories) -> None:
        self.repositories, self.settings = repositories, repositories.settings
        self.tools = Tools(self.settings, repositories.answers)
        self._once = Once()

    def render(
        self, application: Application, edits: Mapping[str, bytes] | None = None, wanted: Wanted | None = None
    ) -> RenderedApplication:
        result = self.unchecked(application, application.missing_parameters)
        stored = dataclasses.replace(application, node=schema.stored(application.node, self.settings.release))
        result.refusal = self._refusal(application, stored)
        if result.refusal:
            return result
        plans = []
        for written, kept in zip(application.sources, stored.sources, strict=False):
            source = RenderedSource(written, kept if stored.has_multiple_sources else normalized(kept))
            result.sources.append(source)
            with _recorded(source):
                plans.append((source, self._plan(stored, source, edits or {}, result.inputs)))
        if wanted is None or wanted(result, [plan for _, plan in plans]):
            for source, plan in plans:
                with _recorded(source):
                    source.objects = flatten(plan.produce())
                    check_tracking(source.objects, self.settings.release, self.settings.tracking)
        for source in result.sources:
            self._excuse_missing_submodule(source, result.inputs)
        return result

    def _excuse_missing_submodule(self, source: RenderedSource, inputs: set[str]) -> None:
        submodules = self._once("submodules", lambda: empty_submodules(self.repositories.tree))
        reads_all = source.is_local and (source.type is SourceType.HELM or source.spec.is_true("directory", "recurse"))
        if needed := first_needed(submodules, inputs, source.folder if reads_all else None):
            source.failure = None
            source.unchecked = f"the submodule {needed} is not checked out; run `git submodule update --init`"

    def unchecked(self, application: Application, reason: str | None) -> RenderedApplication:
        return RenderedApplication(application, self.settings, self.repositories.tree, self.render, not_rendered=reason)

    def build_kustomization(self, folder: str, at: nodes.Mapping, inputs: set[str]) -> RenderedSource:
        """What `kubectl apply -k` would make of a folder of the checked tree, which is how many roots are installed."""
        spec, tree = nodes.node_from({"path": folder}, at), self.repositories.tree
        source = RenderedSource(spec, spec, SourceType.KUSTOMIZE, tree, folder, is_local=True)
        shared = (self.settings, self.tools, self.repositories, self._once)
        with _recorded(source):
            source.objects = plan_kustomize(Job(*shared, Application(at), source, tree, {}, {}, {}, inputs)).produce()
        return source

    def _refusal(self, application: Application, stored: Application) -> Failure | None:
        for problem in schema.admit(application.node, self.settings.release):
            if problem.refused:
                return Failure(Stage.SPEC, problem.error, problem.location, problem.node)
        try:
            validate(stored)
            ref_sources(stored)
        except SourceError as error:
            # A generator's parameters may supply what is missing.
            if not (
                application.missing_parameters
                and stored.generated_by
                and stored.generated_by.get("spec", "templatePatch")
            ):
                return Failure(Stage.SPEC, str(error), error.node.location(), error.node)
        return None

    def _plan(
        self, application: Application, source: RenderedSource, edits: Mapping[str, bytes], inputs: set[str]
    ) -> Plan:
        spec = source.spec
        require_known(application, [spec.string_at(name) for name in ("repoURL", "targetRevision", "chart", "path")])
        if spec.string_at("ref") and not spec.string_at("path") and not spec.string_at("chart"):
            source.type = SourceType.REF
            source.tree = open_git(self.repositories, spec).tree
            source.is_local = source.tree is self.repositories.tree
            return Plan((), list)
        if spec.get("plugin") and not self.repositories.is_own(spec.string_at("repoURL")):
            source.type = SourceType.PLUGIN
            raise Unchecked(_PLUGIN)
        revision = open_source(self.repositories, spec, inputs)
        source.tree, source.is_local = revision.tree, revision.tree is self.repositories.tree
        if not spec.string_at("chart"):
            inputs.update([joined("", spec.string_at("path"))] * source.is_local)
            source.folder = source_folder(revision.tree, spec)
        refs = open_refs(self.repositories, application, spec, revision, inputs)
        variables = build_variables(application, spec, revision.name, self.settings.release)
        shared = (self.settings, self.tools, self.repositories, self._once)
        job = Job(*shared, application, source, revision.tree, refs, variables, edits, inputs)
        job.depends_on(revision.tree, source.folder)
        _apply_overrides(job)
        source.type = source_type(revision.tree, source.folder, source.spec)
        if source.type not in _PLANNERS:
            raise Unchecked(_PLUGIN)
        return _PLANNERS[source.type](job)


def _apply_overrides(job: Job) -> None:
    source = job.source
    for name in override_names(job.application.name):
        if not job.tree.is_file(path := joined(source.folder, name)):
            continue
        file, prefix = job.read(job.tree, path), f"error while parsing source parameters: {path}"
        try:
            override = parse_yaml(file).root
            if isinstance(override, nodes.Mapping):
                source.spec = overridden(source.spec, override)
                source.overrides.append(override)
            else:
                raise Failed(Stage.SOURCE, f"{prefix}: Invalid JSON Patch", override or file.at(1))
        except DecodeError as error:
            raise Failed(Stage.SOURCE, f"{prefix}: {error}", error.location) from None
        except SourceError as error:
            raise Failed(Stage.SOURCE, f"{prefix}: {error}", error.node) from None


@contextlib.contextmanager
def _recorded(source: RenderedSource) -> Iterator[None]:
    """Whatever goes wrong costs this source only."""
    try:
        yield
    except Failed as failed:
        source.failure = failed.failure
    except SourceError as error:
        source.failure = Failure(Stage.SOURCE, str(error), error.node.location(), error.node)
    except ObjectError as error:
        source.failure = Failure(Stage.OUTPUT, str(error), error.node.location(), error.node)
    except PreflightError as error:
        source.unchecked = str(error)
    except RecursionError:
        source.unchecked = f"{field(source.written, 'path').location().path}: the source is nested too deeply to check"
