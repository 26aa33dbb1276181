"""The entries of a source's kustomizations in the order of the build, and the one at which it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from preflight.analysis.kustomize.kustomizations import Kustomization, documents_of
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.argocd.failures import Failure
from preflight.argocd.repo_server.helm_command import as_yaml
from preflight.argocd.repo_server.kustomize_references import text_of, values_of
from preflight.documents import nodes
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Location, SourceFile
from preflight.snapshot.applications import RenderedSource
from preflight.snapshot.resources import Resource

# As in Kustomize's accumulateTarget.
_ORDER = (
    *("resources", "bases", "configurations", "crds"),
    *("configMapGenerator", "secretGenerator", "helmCharts", "helmChartInflationGenerator", "generators", "components"),
    *("patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels"),
    *("commonAnnotations", "patchesJson6902", "replicas", "images", "imageTags", "replacements"),
    *("transformers", "validators", "vars"),
)
_MOST_OPTION_TRIALS = 12


class Step(NamedTuple):
    owner: Kustomization
    """For an option of the Application, the kustomization that Argo CD adds it to."""
    field: str
    node: Node
    """An item of the field, or its key if it is no list."""
    position: int | None = None
    is_option: bool = False

    def location(self, label: str = "") -> Location:
        return self.node.location(label)

    @property
    def target(self) -> str:
        """The path that it names."""
        return self.node.string_at() or text_of(self.node, "path") if self.position is not None else ""

    @property
    def file(self) -> SourceFile | None:
        """The file that it names, or the text that it has in place of one."""
        inline = next((node for node in (self.node, *values_of(self.node, "patch")) if "\n" in node.string_at()), None)
        inline = inline or next(iter(values_of(self.node, "patch")), None)
        if isinstance(inline, Scalar):
            return embedded_file(inline)
        path = self.owner.path_of(self.target) if self.target else None
        return self.owner.tree.read_if_possible(path) if path and self.owner.tree.is_file(path) else None

    @property
    def documents(self) -> list[Node]:
        return documents_of(file) if (file := self.file) else []


class Stop(NamedTuple):
    step: Step
    objects: Sequence[Resource] = ()
    """What the build holds just before the step, where that is known."""


def steps_of(top: Kustomization) -> list[Step]:
    """The entry that names a base comes before the base's own."""
    entered = {top.folder}
    pending, found = [own_steps(top)], []
    while pending:
        if (step := next(pending[-1], None)) is None:
            pending.pop()
            continue
        found.append(step)
        if step.field in ("resources", "bases", "components") and (base := step.owner.base_at(step.target)):
            pending += [own_steps(base)] * (base.folder not in entered)
            entered.add(base.folder)
    return found


def own_steps(owner: Kustomization) -> Iterator[Step]:
    written = {name.casefold(): entry for name, entry in owner.node.entries.items()}
    for field in _ORDER:
        if entry := written.get(field.casefold()):
            if isinstance(entry.value, nodes.Sequence):
                yield from (Step(owner, field, item, position) for position, item in entry.value.children())
            else:
                yield Step(owner, field, entry.key)


def entries_of(kustomize: KustomizeSource, *fields: str) -> Iterator[list[Step]]:
    """The items of these fields in a source that builds: the Application's, and then each kustomization's.

    A Component is meant for many users, and what it finds in one of them tells nothing.
    """
    source, top = kustomize.source, kustomize.top
    if not top or source.failure or source.gap or source.generators_not_run:
        return
    yield [
        Step(top, field, item, position, is_option=True)
        for field in fields
        for position, item in enumerate(kustomize.options.items_at(field))
    ]
    for owner in (one for one in kustomize.own if not one.is_component):
        yield [step for step in own_steps(owner) if step.field in fields and step.position is not None]


def built_with(kustomize: KustomizeSource, items: dict[Step, Any]) -> RenderedSource:
    """One kustomization built with other items. What lies above it is left out, since that could hide their effect."""
    first = next(iter(items))
    options, fields = kustomize.options.plain(), _folded(first.owner)
    for step, item in items.items():
        (options[step.field] if step.is_option else fields[step.field.casefold()])[step.position] = item
    if first.is_option:
        return kustomize.built(options=options)
    # An image of the Application replaces the kustomization's entry of the same name.
    options.pop("images", None)
    is_top = kustomize.top and kustomize.top.folder == first.owner.folder
    edits = {first.owner.node.file.path: as_yaml(_spelt(fields))}
    return kustomize.built(options=options if is_top else None, edits=edits, folder=first.owner.folder)


def failing_step(kustomize: KustomizeSource, failure: Failure) -> Stop | None:
    """Bisects the build. It goes step by step, so its first steps fail as the whole does once they hold the cause."""
    if not kustomize.top:
        return None
    if kustomize.options.entries_at():
        bare = kustomize.built(options=None)
        if _builds(bare):
            return _failing_option(kustomize, kustomize.top, bare.resources)
    steps = steps_of(kustomize.top)
    passes, fails, objects = 0, len(steps) + 1, tuple[Resource, ...]()
    while fails - passes > 1:
        middle = (passes + fails) // 2
        trial = kustomize.built(options=None, edits=_cut_short(steps, middle))
        if trial.failure and trial.failure.error == failure.error:
            fails = middle
        else:
            passes, objects = middle, trial.resources
    if fails > len(steps):
        return None
    is_innocent = fails == 1 and not _builds(kustomize.built(options=None, edits=_cut_short(steps, 0)))
    return None if is_innocent else Stop(steps[fails - 1], objects)


def _cut_short(steps: list[Step], count: int) -> dict[str, bytes]:
    """The kustomizations without the steps from `count` on."""
    texts: dict[Kustomization, dict[str, Any]] = {}
    for step in reversed(steps[count:]):
        if step.owner not in texts:
            texts[step.owner] = _folded(step.owner)
        fields, name = texts[step.owner], step.field.casefold()
        fields[name] = None if step.position is None else fields[name][: step.position]
    # Kustomize refuses a kustomization with nothing in it, but takes an empty list.
    return {owner.node.file.path: as_yaml(_spelt(fields)) for owner, fields in texts.items()}


def _folded(owner: Kustomization) -> dict[str, Any]:
    """Go matches a field's name in any case."""
    return {name.casefold(): value for name, value in owner.node.plain().items()}


def _spelt(fields: dict[str, Any]) -> dict[str, Any]:
    names = {name.casefold(): name for name in _ORDER}
    return {"resources": []} | {names.get(name, name): value for name, value in fields.items() if value is not None}


def _failing_option(kustomize: KustomizeSource, top: Kustomization, objects: Sequence[Resource]) -> Stop | None:
    """The option, or the item of one, without which the source builds."""
    options = kustomize.options.plain()
    for name, (key, value) in kustomize.options.entries_at().items():
        if not _builds(kustomize.built(options={other: options[other] for other in options if other != name})):
            continue
        for step, _ in [*value.children()][:_MOST_OPTION_TRIALS]:
            rest = value.plain()
            del rest[step]
            if _builds(kustomize.built(options=options | {name: rest})):
                position = step if isinstance(step, int) else None
                return Stop(Step(top, name, value.key_at(step) or key, position, is_option=True), objects)
        return Stop(Step(top, name, key, is_option=True), objects)
    return None


def _builds(source: RenderedSource) -> bool:
    return not source.failure and not source.gap
