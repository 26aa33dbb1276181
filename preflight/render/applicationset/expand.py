"""Expands an ApplicationSet into its Applications, as the ApplicationSet controller does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from preflight.argocd.api.schema import admit, stored
from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.applicationsets.applications import Generated, generate_applications
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.observations import Observations
from preflight.argocd.applicationsets.repository import Repository
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.applicationsets.templating import Templating
from preflight.argocd.applicationsets.translation import MISSING_KEY_MODES
from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.repo_server.directory import manifest_paths
from preflight.argocd.repo_server.source_types import SourceType, source_type
from preflight.documents.nodes import Node
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import Gap, GapReason, PreflightError
from preflight.render.applicationset.go_templates import evaluate
from preflight.render.tools import Tools
from preflight.snapshot.expansions import Expansion


class GeneratorContext(NamedTuple):
    tools: Tools
    """Its Helm evaluates Go templates."""
    cluster_secrets: Sequence[Node]
    """The cluster Secrets of the repository that belong with this set. The environment's are added to them."""
    tree_for: Callable[[str, str], Tree]
    """The files of a repository URL at a revision. May raise `Unchecked`."""


def expand(blank: Expansion, context: GeneratorContext) -> Expansion:
    """`blank` says only which ApplicationSet it is."""
    passes = [Observations()]
    try:
        blank = replace(blank, problems=tuple(admit(blank.node, blank.environment.release)))
        if refusal := next((problem for problem in blank.problems if problem.refused), None):
            return replace(blank, failure=Failure(Cause.FIELD_REFUSED, refusal.error, refusal.location, refusal.node))
        generated = _generate(blank, context, passes)
    except GenerationError as error:
        failure = Failure(Cause.GENERATOR, str(error), error.location, error.origin)
        return replace(blank, failure=failure, observations=passes[-1])
    except PreflightError as error:
        return replace(blank, gap=error.gap, observations=passes[-1])
    except RecursionError:
        return replace(blank, gap=Gap(GapReason.LIMIT, "it is nested too deeply"))
    certain = [_application(blank, one) for one in generated]
    applications = (*certain, *_supposed(blank, context, certain))
    missing = next((given.missing for _, given in generated if given.missing), None)
    gap = Gap(GapReason.PARAMETERS, missing) if missing else None
    return replace(blank, applications=applications, gap=gap, observations=passes[-1])


def _application(blank: Expansion, generated: Generated, *, is_supposed: bool = False) -> Application:
    made, given = generated
    maps = (*given.inputs, given.origin)
    return Application(made, blank.parent, blank.node, given.missing, given.origin, maps, is_supposed)


def _supposed(blank: Expansion, context: GeneratorContext, certain: Sequence[Application]) -> list[Application]:
    """Where a merge chooses the folder by a key that is unknown, an Application for each choice that it may make."""
    lacks_folder = any(UNKNOWN in source.string_at("path") for one in certain for source in one.sources)
    if not lacks_folder or not any(path[-1:] == ("merge",) for path, _ in blank.node.walk()):
        return []
    try:
        possible = _generate(blank, context, [Observations()], supposes=True)
    except (GenerationError, PreflightError):
        return []  # Perhaps no real cluster has the parameters that fail.
    known = {one.json for one in certain}
    applications = (_application(blank, one, is_supposed=True) for one in possible if one.parameters.missing)
    return [
        one
        for one in applications
        if one.json not in known and all(_is_deployable(source, context) for source in one.sources)
    ]


def _is_deployable(source: Node, context: GeneratorContext) -> bool:
    """One list often serves several environments, which have only their own folders. A default may lead above them."""
    url, revision, path = (source.string_at(name) for name in ("repoURL", "targetRevision", "path"))
    if UNKNOWN in url + revision + path:
        return False
    if not path:
        return True
    try:
        if not (tree := context.tree_for(url, revision)).is_folder(folder := joined("", path)):
            return False
        is_directory = source_type(tree, folder, source) is SourceType.DIRECTORY
        return not is_directory or bool(manifest_paths(tree, folder, source.get("directory")))
    except (Failed, PreflightError):
        return False


def _generate(
    expansion: Expansion, context: GeneratorContext, passes: list[Observations], *, supposes: bool = False
) -> list[Generated]:
    environment = expansion.environment
    application_set = stored(expansion.node, environment.release)
    templating = Templating(None)
    if application_set.is_true("spec", "goTemplate"):
        missing_key = _missing_key(application_set)
        templating = Templating(
            partial(evaluate, tools=context.tools, release=environment.release, missing_key=missing_key)
        )
    repository = cache(lambda url, revision: Repository(context.tree_for(url, revision)))

    def one_pass() -> list[Generated]:
        passes[-1] = Observations()
        scope = Scope(
            application_set,
            environment.release,
            templating,
            repository,
            cluster_secrets=[*context.cluster_secrets, *environment.cluster_secrets],
            knows_all_clusters=bool(environment.cluster_secrets),
            samples=dict(environment.generator_samples),
            new_globbing=environment.new_git_file_globbing,
            supposes=supposes,
            observations=passes[-1],
        )
        return generate_applications(scope)

    return templating.settle(one_pass)


def _missing_key(application_set: Node) -> str:
    mode = "default"
    for option in application_set.items_at("spec", "goTemplateOptions"):
        if option.string_at() not in MISSING_KEY_MODES:
            raise GenerationError(f"panic: unrecognized option: {option.string_at()}", option)
        mode = MISSING_KEY_MODES[option.string_at()]
    return mode
