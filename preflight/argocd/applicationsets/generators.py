"""Runs a generator of any kind, with its selector."""

from __future__ import annotations

from preflight.argocd.applicationsets.clusters import generate_clusters
from preflight.argocd.applicationsets.combining import merged, paired
from preflight.argocd.applicationsets.errors import GenerationError, wrapped
from preflight.argocd.applicationsets.git import generate_from_git
from preflight.argocd.applicationsets.lists import generate_from_list
from preflight.argocd.applicationsets.parameters import Parameters, flattened
from preflight.argocd.applicationsets.partial import names_only_known
from preflight.argocd.applicationsets.samples import generate_from_samples
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.applicationsets.selectors import Requirement, requirements, selector_search
from preflight.argocd.applicationsets.templating import each, filled, templated_strings
from preflight.argocd.releases import Feature
from preflight.documents.nodes import KeyPath, Node
from preflight.model import limits
from preflight.model.errors import GapReason, Unchecked

KINDS = (
    "list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin"
)  # fmt: skip
_SIMPLE = {"list": generate_from_list, "clusters": generate_clusters, "git": generate_from_git}


def kinds_in(entry: Node) -> list[str]:
    return [kind for kind in KINDS if entry.get(kind)]


def generate(entry: Node, kind: str, scope: Scope, depth: int = 0, generator: Node | None = None) -> list[Parameters]:
    """The parameters of one item of a `generators` list. `generator` stands in for the one that it holds."""
    with wrapped("error parsing label selector"):
        wanted = requirements(entry.get("selector")) if _selector_applies(entry, scope, depth) else []
    generator = generator or entry.get(kind)
    assert generator
    if depth and generator.get("template"):
        scope.observations.ignore(generator.key_at("template"), "only a top-level generator's `template` is used")
    if kind in ("matrix", "merge"):
        sets = (_matrix if kind == "matrix" else _merge)(generator, scope, depth + 1)
    else:
        sets = _SIMPLE[kind](generator, scope) if kind in _SIMPLE else generate_from_samples(kind, generator, scope)
    return _selected(sets, wanted, scope) if wanted and sets else sets


def _selected(sets: list[Parameters], wanted: list[Requirement], scope: Scope) -> list[Parameters]:
    string_maps = scope.release.has(Feature.SELECTOR_SEES_STRING_MAPS)
    candidates = [flattened(parameters.values, string_maps=string_maps) for parameters in sets]
    kept = [
        parameters
        for parameters, labels in zip(sets, candidates, strict=True)
        if all(one.may_hold(labels) if parameters.missing else one.holds(labels) for one in wanted)
    ]
    # A label that is there, but that this release's selector cannot see, is no switch.
    is_blind = any(all(one.holds(flattened(p.values, string_maps=True)) for one in wanted) for p in sets if not kept)
    are_clusters = not is_blind and any(one.key.startswith("metadata.") for one in wanted)
    scope.observe_selector(wanted, None if kept else selector_search(wanted, candidates, are_clusters=are_clusters))
    return kept


def _selector_applies(entry: Node, scope: Scope, depth: int) -> bool:
    always = depth < 2 or scope.release.has(Feature.NESTED_SELECTORS_ALWAYS_APPLY)
    if always or scope.application_set.is_true("spec", "applyNestedSelectors"):
        return True
    reason = "before Argo CD 3.0, a selector this deep needs `applyNestedSelectors: true`"
    scope.observations.ignore(entry.key_at("selector"), reason)
    return False


def _only_kind(entry: Node) -> str:
    kinds = kinds_in(entry)
    if not kinds:
        raise GenerationError("child generator generated no parameters", entry)
    if len(kinds) > 1:
        raise GenerationError("found more than one generator in matrix.Generators", entry.key_at(kinds[1]) or entry)
    return kinds[0]


def _matrix(generator: Node, scope: Scope, depth: int) -> list[Parameters]:
    children = generator.items_at("generators")
    if len(children) != 2:
        amount, at = (
            ("less", generator.key_at("generators") or generator) if len(children) < 2 else ("more", children[2])
        )
        raise GenerationError(f"found {amount} than two generators, Matrix support only two", at)
    with wrapped("error failed to get params for first generator in matrix generator"):
        firsts = generate(children[0], _only_kind(children[0]), scope, depth)
    second = _SecondGenerator(children[1], scope, depth)
    size = 0

    def row(first: Parameters) -> list[Parameters]:
        nonlocal size
        with wrapped("failed to get params for second generator in the matrix generator"):
            seconds = second.generate(first)
        if (size := size + len(seconds)) > limits.APPLICATIONS:
            message = f"its matrix gives more than the limit of {limits.APPLICATIONS:,} sets of parameters"
            raise Unchecked(message, GapReason.LIMIT)
        return [paired(first, parameters, scope) for parameters in seconds]

    return [parameters for cells in each(row, firsts) for parameters in cells]


class _SecondGenerator:
    """The second generator of a matrix, which is a template over the parameters of the first."""

    def __init__(self, entry: Node, scope: Scope, depth: int) -> None:
        self.entry, self.scope, self.depth = entry, scope, depth
        strings = {node: ("generator", *path) for node, path in templated_strings(entry).items()}
        leaves_values = scope.release.has(Feature.MATRIX_LEAVES_VALUES)
        self.values = {node: path for node, path in strings.items() if leaves_values and _is_in_values(path)}
        self.strings: dict[Node, KeyPath] = {node: path for node, path in strings.items() if node not in self.values}
        self.results: dict[tuple[str, ...], list[Parameters]] = {}

    def generate(self, first: Parameters) -> list[Parameters]:
        kind = _only_kind(self.entry)
        if not first.values and not first.missing:
            return generate(self.entry, kind, self.scope, self.depth)
        texts = self.scope.fill(self.strings, first)
        if self.scope.release.has(Feature.MATRIX_RESOLVES_KNOWN_VALUES):
            is_go = self.scope.templating.is_go
            known = [node for node in self.values if not is_go or names_only_known(node.string_at(), first)]
            texts |= self.scope.templating.texts(known, first)
        key = tuple(texts.get(node, "") for node in (*self.strings, *self.values))
        if key not in self.results:
            # The selector is read before the parameters are put in.
            self.results[key] = generate(self.entry, kind, self.scope, self.depth, filled(self.entry, texts).get(kind))
        return self.results[key]


def _is_in_values(path: KeyPath) -> bool:
    return len(path) >= 3 and path[-2] == "values" and path[-3] in KINDS


def _merge(generator: Node, scope: Scope, depth: int) -> list[Parameters]:
    children = generator.items_at("generators")
    if len(children) < 2:
        message = "found less than two generators, Merge requires two or more"
        raise GenerationError(message, generator.key_at("generators") or generator)
    with wrapped("error getting param sets from generators"):
        results = each(lambda child: generate(child, _only_kind(child), scope, depth), children)
    return merged(generator, results, scope)
