"""A patch whose target selects no object, which Kustomize passes over."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from preflight.analysis.kustomize.kustomizations import has_affix
from preflight.analysis.kustomize.source import KustomizeSource, kustomize_sources
from preflight.analysis.kustomize.steps import Step, built_with, entries_of
from preflight.analysis.kustomize.wording import meant_name, rewritten
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.kustomize_references import text_of
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.snapshot.resources import Resource

_FIELDS = ("group", "version", "kind", "name", "namespace")
_SELECTORS = ("labelSelector", "annotationSelector")
_PROBE = "/preflight-probe-"
_MOST_TRIALS = 12


def check(subject: Subject) -> Iterator[Finding]:
    for kustomize in kustomize_sources(subject):
        for steps in entries_of(kustomize, "patches", "patchesJson6902"):
            targeted = (step for step in steps if step.node.entries_at("target"))
            suspects = [step for step in targeted if not _seems_to_match(kustomize, step)]
            unmatched, held = _unmatched(kustomize, suspects)
            yield from (_finding(kustomize, step, held) for step in unmatched)


def _target(step: Step) -> Node:
    return step.node.get("target") or step.node


def _seems_to_match(kustomize: KustomizeSource, step: Step) -> bool:
    """Spares the usual patch a trial."""
    target = _target(step)
    if any(text_of(target, name) for name in _SELECTORS):
        return False
    wanted = {name: value for name in _FIELDS if (value := text_of(target, name))}
    for item in step.owner.manifests_with(wanted.get("kind", ""), wanted.get("name", "")):
        group, _, version = item.string_at("apiVersion").rpartition("/")
        metadata = (item.string_at("metadata", name) for name in ("name", "namespace"))
        if wanted.items() <= set(zip(_FIELDS, (group, version, item.string_at("kind"), *metadata), strict=True)):
            return True
    # An object that comes from elsewhere is known only from the output, after all that the overlays do to it.
    above = [kustomize.options, *(one.node for one in kustomize.own if one.reaches(step.owner))]
    if any(map(has_affix, above)) or ("namespace" in wanted and any(text_of(one, "namespace") for one in above)):
        return False
    is_top = kustomize.top and kustomize.top.folder == step.owner.folder
    return bool(is_top) and any(wanted.items() <= _fields(item).items() for item in kustomize.source.resources)


def _fields(resource: Resource) -> dict[str, str]:
    key, version = resource.key, resource.api_version.rpartition("/")[2]
    return dict(zip(_FIELDS, (key.group, version, key.kind, key.name, key.namespace), strict=True))


def _unmatched(kustomize: KustomizeSource, suspects: list[Step]) -> tuple[list[Step], tuple[Resource, ...]]:
    """Each suspect gets a patch that fails on any object. Those that are left once the build passes match none."""
    for _ in range(_MOST_TRIALS if suspects else 0):
        trial = built_with(kustomize, {step: _probe(step, number) for number, step in enumerate(suspects)})
        if not trial.failure:
            return [] if trial.gap else suspects, trial.resources
        others = [step for number, step in enumerate(suspects) if trial.failure.names != (f"{_PROBE}{number}",)]
        if len(others) in (0, len(suspects)):
            break
        suspects = others
    return [], ()


def _probe(step: Step, number: int) -> dict[str, Any]:
    return {
        "target": _target(step).plain(),
        "patch": json.dumps([{"op": "test", "path": f"{_PROBE}{number}", "value": 1}]),
    }


def _finding(kustomize: KustomizeSource, step: Step, held: tuple[Resource, ...]) -> Finding:
    target = _target(step)
    kind, name = text_of(target, "kind"), text_of(target, "name")
    what = "/".join(filter(None, (kind, name))) or "this selector"
    of_kind = [_fields(item) for item in held if kind.lower() in ("", item.key.kind.lower())]
    bare = [one | {"name": _before_affixes(kustomize, step, one["name"])} for one in of_kind]
    namesakes = [one for one in bare if name in ("", one["name"])]
    finding = Finding(
        # A patch for every object of a kind is a policy, which need not apply to each source.
        Severity.WARNING if (name or namesakes) and not kustomize.is_shared(step.node) else Severity.NOTE,
        (step.node.key_at("target") or target).location(),
        f"This patch's target, {what}, selects no object, so Kustomize drops the patch",
        fix="correct the target, or remove the patch",
        subject=what,
    )
    if not namesakes and (node := target.get("name")):
        meant = meant_name(step.owner, kustomize, name, [one["name"] for one in bare])
        edits = rewritten(node, meant.name) if meant and meant.is_sure and not node.file.origin else ()
        return finding._replace(location=node.location(), fix=meant.advice if meant else finding.fix, edits=edits)
    for field in ("kind", "group", "version") if namesakes else ():
        if (node := target.get(field)) and all(one[field] != node.string_at() for one in namesakes):
            fix = f"write  {field}: {namesakes[0][field]}" if namesakes[0][field] else f"remove {field}"
            return finding._replace(location=node.location(), fix=fix)
    if namesakes and (node := target.get("namespace")):
        fix = "remove namespace: a patch sees the one that the object has before this kustomization sets its own"
        return finding._replace(location=node.location(), fix=fix)
    return finding if name or not any(map(target.get, _SELECTORS)) else finding._replace(severity=Severity.NOTE)


def _before_affixes(kustomize: KustomizeSource, step: Step, name: str) -> str:
    is_top = kustomize.top and kustomize.top.folder == step.owner.folder
    prefix, suffix = (
        (text_of(kustomize.options, affix) if is_top else "") or text_of(step.owner.node, affix)
        for affix in ("namePrefix", "nameSuffix")
    )
    return name.removeprefix(prefix).removesuffix(suffix)
