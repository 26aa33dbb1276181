"""Says why Kustomize cannot build a source, on the line to change."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from preflight.analysis.diagnosis import Diagnosis, diagnose, object_name
from preflight.analysis.helm_source import key_location
from preflight.analysis.kustomize.malformed import malformed_kustomization
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.analysis.kustomize.steps import Step, Stop, failing_step, steps_of
from preflight.analysis.kustomize.wording import meant_name, rewritten, without_lines
from preflight.analysis.repeated_keys import repeated_keys
from preflight.analysis.trials import proved
from preflight.argocd.failures import Cause, Failure
from preflight.argocd.repo_server.kustomize_references import text_of, values_of
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Sequence
from preflight.documents.stream import parse_piece, split_documents, unwrapped
from preflight.files.paths import joined
from preflight.model.words import closest

_OPTION_FIXES = {
    "commonLabels": "if the kustomization sets this label too, add  forceCommonLabels: true",
    "commonAnnotations": "if the kustomization sets this annotation too, add  forceCommonAnnotations: true",
}
_NAME_A_PATH = (Cause.RESOURCE_MISSING, Cause.RESOURCE_INCOMPLETE, Cause.LOAD_RESTRICTED, Cause.KUSTOMIZATION_MISSING)


class _Case(NamedTuple):
    kustomize: KustomizeSource
    stop: Stop
    failure: Failure

    @property
    def step(self) -> Step:
        return self.stop.step

    def names(self, *kinds: str) -> list[str]:
        return [item.key.name for item in self.stop.objects if item.key.kind in kinds]

    def plainly(self, at: Node | None = None) -> Diagnosis:
        """What is said of the cause where nothing more is known."""
        return diagnose(self.failure)._replace(at=at.location() if at else None)


def kustomize_cause(kustomize: KustomizeSource, failure: Failure) -> Diagnosis:
    found = malformed_kustomization(kustomize, failure)
    if not found and (stop := _named_step(kustomize, failure) or _stop(kustomize, failure)):
        found = _explained(_Case(kustomize, stop, failure))
    return found._replace(edits=proved(kustomize.rendered, found.edits)) if found else diagnose(failure)


def _stop(kustomize: KustomizeSource, failure: Failure) -> Stop | None:
    """Kustomize may notice a repeated key only when a later step works on the object."""
    stop = failing_step(kustomize, failure)
    if failure.cause is not Cause.RESOURCE_KEY_TWICE or not kustomize.top:
        return stop
    steps = [*([stop.step] if stop else []), *steps_of(kustomize.top)]
    return next((Stop(step) for step in steps if failure.names[0] in (name for name, *_ in _repeats(step))), stop)


def _repeats(step: Step) -> Iterator[tuple[str, Entry, Entry]]:
    maps = (node for document in step.documents for _, node in document.walk() if isinstance(node, Mapping))
    return (repeat for mapping in maps for repeat in repeated_keys(mapping))


def _named_step(kustomize: KustomizeSource, failure: Failure) -> Stop | None:
    """An error on reading a path names it in full, which spares the trials."""
    if not kustomize.top or failure.cause not in _NAME_A_PATH or not failure.names:
        return None
    path = joined("", failure.names[0])
    named = [step for step in steps_of(kustomize.top) if step.target and step.owner.path_of(step.target) == path]
    return Stop(named[0]) if len(named) == 1 and not named[0].owner.base_at(named[0].target) else None


def _explained(case: _Case) -> Diagnosis:
    step, cause = case.step, case.failure.cause
    found = (_REFINED[cause](case) if cause in _REFINED else None) or case.plainly()
    if step.is_option:
        if cause is Cause.KUSTOMIZE_FAILS:
            message = f"Kustomize builds this source only without this part of kustomize.{step.field}"
            found = Diagnosis(message, _OPTION_FIXES.get(step.field, "correct it, or remove it"))
        found = found._replace(subject=f"kustomize.{step.field}")
    at = found.at or step.location()
    listed = [step.location("listed here")] * (at.path != step.location().path)
    return found._replace(at=at, related=(*found.related, *listed))


def _repeated_key(case: _Case) -> Diagnosis | None:
    for name, earlier, later in _repeats(case.step):
        is_same = earlier.value.plain() == later.value.plain()
        return Diagnosis(
            f"{name} is written twice in one map, which Kustomize refuses",
            "put a line of  ---  above the second manifest" if name in ("apiVersion", "kind") else f"write {name} once",
            later.key.location(),
            (earlier.key.location("first written here"),),
            without_lines(later.key, later.value) if is_same and name not in ("apiVersion", "kind") else (),
        )
    return None


def _invalid_yaml(case: _Case) -> Diagnosis | None:
    if not (file := case.step.file):
        return None
    try:
        for piece in split_documents(file, file.text):
            parse_piece(file, piece)
    except DecodeError as error:
        if "{{" in error.location.text:
            fix = "put the value in quotes, or render the template with its own tool"
            return Diagnosis("Kustomize fills in no {{ }}, and reads this as invalid YAML", fix, error.location)
        return Diagnosis("Kustomize cannot read this as YAML", "correct the YAML", error.location)
    return None


def _incomplete(case: _Case) -> Diagnosis | None:
    for item in (item for document in case.step.documents for item in unwrapped(document)):
        if posixpath.basename(case.step.target) in KUSTOMIZATION_NAMES:
            return Diagnosis("A kustomization is listed by its folder", f"write {posixpath.dirname(case.step.target)}")
        if not item.string_at("kind") and (near := closest("kind", item.entries_at(), 0.75)):
            return Diagnosis("This manifest has no kind", f"write kind for {near}", key_location(item, (near,)))
        if not item.string_at("kind"):
            fix = "give it apiVersion, kind and metadata.name, or take the file off the list"
            return Diagnosis("Kustomize takes this for a manifest, and it has no kind", fix, item.location())
        if prefix := None if item.string_at("metadata", "name") else item.get("metadata", "generateName"):
            fix = f"write  name: {prefix.string_at().rstrip('-')}  in its place"
            if item.get("metadata", "annotations", "argocd.argoproj.io/hook"):
                fix += "; Argo CD deletes the last run of a hook that has a name before it starts the next"
            return Diagnosis("Kustomize needs a name, and does not take generateName for one", fix, prefix.location())
        if not item.string_at("metadata", "name"):
            at = (item.key_at("metadata") or item).location()
            return Diagnosis(f"This {item.string_at('kind')} has no name", "give it metadata.name", at)
    return None


def _missing(case: _Case) -> Diagnosis:
    owner = case.step.owner
    inside = [one for one in owner.references if any(node is one.node for _, node in case.step.node.walk())]
    absent = (one for one in inside if (path := owner.path_of(one.target)) and not owner.tree.is_file(path))
    node, _, target = next(absent, (case.step.node, None, case.step.target))
    path = owner.path_of(target) or ""
    if "*" in target:
        return Diagnosis("Kustomize does not expand * in a path", "list each file", node.location())
    if owner.tree.is_hidden(path):
        return Diagnosis(f"git ignores {target}, so Argo CD will not have it", "commit the file", node.location())
    near = _near_path(owner.tree.files, path)
    fix = f"did you mean {posixpath.relpath(f'/{near}', f'/{owner.folder}')}?" if near else None
    return case.plainly(node)._replace(fix=fix) if fix else case.plainly(node)


def _near_path(files: list[str], path: str) -> str | None:
    """Another spelling in the same folder, or the same name with another count of `../`."""
    folder, name = posixpath.split(path)
    prefix = f"{folder}/" if folder else ""
    siblings = {file.removeprefix(prefix).partition("/")[0] for file in files if file.startswith(prefix)}
    spelt = {sibling.lower(): sibling for sibling in sorted(siblings)}
    if near := closest(name.lower(), spelt, 0.85, same_words=True):
        return prefix + spelt[near]
    steps = folder.split("/")
    above = ("/".join([*steps[:length], name]) for length in reversed(range(len(steps))))
    return next((one for one in above if any(f"{file}/".startswith(f"{one}/") for file in files)), None)


def _registered_twice(case: _Case) -> Diagnosis:
    (kind, name), step = case.failure.names, case.step
    steps = steps_of(case.kustomize.top) if case.kustomize.top else []
    path = step.owner.path_of(step.target)
    earlier = steps[: next((at for at, other in enumerate(steps) if other.node is step.node), 0)]
    if same := next((other for other in earlier if other.owner.path_of(other.target) == path), None):
        edits = without_lines(step.node, step.node) if same.owner is step.owner else ()
        first = (same.location("listed here too"),)
        return Diagnosis(f"{step.target} is listed twice", "remove one of the two", None, first, edits)

    def definitions(of: Step) -> Iterator[Node]:
        items = (
            item for document in of.documents for item in unwrapped(document) if of.field in ("resources", "bases")
        )
        return (item.get("metadata", "name") or item for item in items if object_name(item) == f"{kind}/{name}")

    *others, own = [node.location() for one in (*earlier, step) for node in definitions(one)] or [step.location()]
    related = tuple(other._replace(label="defined here too") for other in others[-1:])
    fix = "remove one of the two, or list this one under patches if it is meant to change the other"
    return Diagnosis(f"The build gets {kind}/{name} twice", fix, own, related)


def _patch_without_object(case: _Case) -> Diagnosis | None:
    kind, name = case.failure.names
    patch = next((item for item in case.step.documents if object_name(item) == f"{kind}/{name}"), None)
    if not patch or not (node := patch.get("metadata", "name")):
        return None
    for held in (item for item in case.stop.objects if (item.key.kind, item.key.name) == (kind, name)):
        path: KeyPath
        path, value = ("metadata", "namespace"), held.body["metadata"].get("namespace")
        if held.api_version != patch.string_at("apiVersion"):
            path, value = ("apiVersion",), held.api_version
        fix = f"write  {path[-1]}: {value}" if value else "remove the namespace from the patch"
        at = (patch.get(*path) or node).location()
        return Diagnosis(f"This patch has another {path[-1]} than {kind}/{name}", fix, at)
    meant = meant_name(case.step.owner, case.kustomize, name, case.names(kind))
    return Diagnosis(
        f"This patch is for {kind}/{name}, which the build does not hold at this point",
        meant.advice if meant else case.plainly().fix,
        node.location(),
        edits=rewritten(node, meant.name) if meant and meant.is_sure else (),
    )


def _operation(case: _Case) -> Diagnosis:
    pointer = case.failure.names[0]
    operations = (item for document in case.step.documents for item in document.items_at())
    found = next((item for item in operations if pointer in (item.string_at("path"), item.string_at("from"))), None)
    fixes = {
        "add": "add its parent first, or give the parent as the path and the rest in the value",
        "remove": "remove this operation, or correct its path",
        "test": "correct the value that it tests for",
    }
    fix = fixes.get(found.string_at("op") if found else "", "correct the path, or add its parent first")
    hint = ". A / inside a key is written ~1" if re.search(r"/(labels|annotations)/[^/]+/", pointer) else ""
    at = (found.get("path") or found).location() if found else None
    return Diagnosis(f"This patch does not apply to its target at {pointer}", fix + hint, at)


def _unreadable_patch(case: _Case) -> Diagnosis:
    if found := _invalid_yaml(case):
        return found
    if any(
        isinstance(document, Sequence) and document.flow and not _is_json(document) for document in case.step.documents
    ):
        return case.plainly()._replace(
            message="Kustomize reads a patch that starts with [ as JSON, and this is none",
            fix="put each operation on a line that starts with a dash, or put every key and string in double quotes",
        )
    documents = [document for document in case.step.documents if not isinstance(document, Sequence)]
    bare = next((item for item in documents if not item.get("kind") or not item.get("metadata", "name")), None)
    found = case.plainly(bare)
    return found._replace(fix="start each operation with a dash") if bare and bare.get("op") else found


def _is_json(node: Node) -> bool:
    try:
        json.loads(node.file.text[node.start : node.end])
    except ValueError:
        return False
    return True


def _nothing_to_merge_into(case: _Case) -> Diagnosis:
    kind, name = case.failure.names[0], text_of(case.step.node, "name")
    if name in case.names(kind):
        fix: str | None = f"give it the namespace that the other {kind} has at this point"
    else:
        meant = meant_name(case.step.owner, case.kustomize, name, [_unhashed(one) for one in case.names(kind)])
        fix = meant.advice if meant else case.plainly().fix
    at = next(iter(values_of(case.step.node, "behavior")), case.step.node).location()
    return Diagnosis(f"The build holds no {kind}/{name} to merge into or replace", fix, at)


def _unhashed(name: str) -> str:
    return re.sub(r"-[245-9bcdfghkmt]{10}$", "", name)


def _replicas_without_object(case: _Case) -> Diagnosis:
    names = case.names("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
    meant = meant_name(case.step.owner, case.kustomize, case.failure.names[0], names)
    fix = meant.advice if meant else case.plainly().fix
    return Diagnosis(f"The build holds no workload named {case.failure.names[0]}", fix)


def _replacement(case: _Case) -> Diagnosis:
    nodes = (node for root in (case.step.node, *case.step.documents) for _, node in root.walk())
    return case.plainly(next((node for node in nodes if node.string_at() == case.failure.names[0]), None))


def _helm_not_enabled(case: _Case) -> Diagnosis:
    return case.plainly(case.step.owner.node.key_at(case.step.field))


_REFINED: dict[Cause, Callable[[_Case], Diagnosis | None]] = {
    Cause.HELM_NOT_ENABLED: _helm_not_enabled,
    Cause.RESOURCE_MISSING: _missing,
    Cause.RESOURCE_SYNTAX: _invalid_yaml,
    Cause.RESOURCE_KEY_TWICE: _repeated_key,
    Cause.RESOURCE_INCOMPLETE: _incomplete,
    Cause.RESOURCE_TWICE: _registered_twice,
    Cause.PATCH_UNREADABLE: _unreadable_patch,
    Cause.PATCH_WITHOUT_OBJECT: _patch_without_object,
    Cause.PATCH_OPERATION: _operation,
    Cause.MERGE_WITHOUT_OBJECT: _nothing_to_merge_into,
    Cause.REPLICAS_WITHOUT_OBJECT: _replicas_without_object,
    Cause.REPLACEMENT_SOURCE_FIELD: _replacement,
    Cause.REPLACEMENT_TARGET_FIELD: _replacement,
    Cause.KUSTOMIZE_FAILS: _invalid_yaml,
}
