"""Expands an ApplicationSet into its Applications, as the ApplicationSet controller does."""

from __future__ import annotations

from functools import cache, partial

from preflight.argocd.api.schema import admit, stored
from preflight.argocd.application import Application
from preflight.argocd.applicationsets.applications import Generated, generate_applications
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.observations import Observations
from preflight.argocd.applicationsets.repository import Repository
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.applicationsets.templating import Templating
from preflight.argocd.applicationsets.translation import MISSING_KEY_MODES
from preflight.documents.nodes import Mapping, Node
from preflight.model.errors import Unchecked
from preflight.render.applicationset.go_templates import evaluate
from preflight.snapshot.applications import Failure, Stage
from preflight.snapshot.expansions import Expansion, GeneratorContext


def expand(node: Mapping, parent: Application | None, context: GeneratorContext) -> Expansion:
    expansion = Expansion(node, parent, context.settings)
    try:
        expansion.problems = admit(node, context.settings.release)
        if refusal := next((problem for problem in expansion.problems if problem.refused), None):
            expansion.error = Failure(Stage.SPEC, refusal.error, refusal.location, refusal.node)
            return expansion
        generated = _generate(expansion, context)
    except GenerationError as error:
        expansion.error = Failure(Stage.SPEC, str(error), error.location, error.origin)
    except Unchecked as error:
        expansion.unchecked = str(error)
    except RecursionError:
        expansion.unchecked = "it is nested too deeply"
    else:
        expansion.applications = [
            Application(made, parent, node, parameters_from=parameters.origin, missing_parameters=parameters.missing)
            for made, parameters in generated
        ]
        expansion.unchecked = next((parameters.missing for _, parameters in generated if parameters.missing), None)
    return expansion


def _generate(expansion: Expansion, context: GeneratorContext) -> list[Generated]:
    settings = context.settings
    application_set = stored(expansion.node, settings.release)
    templating = Templating(None)
    if application_set.is_true("spec", "goTemplate"):
        missing_key = _missing_key(application_set)
        templating = Templating(partial(evaluate, tools=context.tools, missing_key=missing_key))
    repository = cache(lambda url, revision: Repository(context.tree_for(url, revision)))

    def one_pass() -> list[Generated]:
        expansion.observations = Observations()
        scope = Scope(
            application_set,
            settings.release,
            templating,
            repository,
            cluster_secrets=[*context.cluster_secrets, *settings.cluster_secrets],
            knows_all_clusters=bool(settings.cluster_secrets),
            samples=settings.generator_samples,
            new_globbing=settings.new_git_file_globbing,
            observations=expansion.observations,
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
