"""Under `--since`: renders the untouched Applications that the sync of the touched ones may depend on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntFlag, auto

from preflight.argocd.controller.tasks import CRD, NAMESPACE
from preflight.compare.applications import AppChange
from preflight.files.touched import Touched
from preflight.jobs.change.sides import Sides
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.sync.allotments import allotments
from preflight.sync.plans import ARGO_KINDS, BUILT_IN_GROUPS
from preflight.sync.setup import may_set_up_argocd, sets_up_argocd

_SHARED_KINDS = (CRD, NAMESPACE, ("autoscaling", "HorizontalPodAutoscaler"), ("keda.sh", "ScaledObject"))
_ADMISSION = re.compile(rb"ValidatingAdmissionPolicy|pod-security\.kubernetes\.io/enforce")
_REMOTE = re.compile(
    rb"""(?m)^[\s-]*(?:repo(?:sitory)?: *)?["']?(?:https?|oci|ssh)://|^[\s-]*["']?(?:git@|github\.com/)"""
)
_LEADS_OUT = ("Chart.yaml", "kustomization.yaml", "kustomization.yml")


class _Gives(IntFlag):
    DEFINITIONS = auto()
    ADMISSION = auto()


def render_context(sides: Sides) -> None:
    """All of them if the change can reach other Applications. Otherwise, those whose files mention what it needs."""
    changed = [
        change for change in sides.changes if not change.key.is_chart and _facts(change.before) != _facts(change.after)
    ]
    if any(map(_reaches_others, changed)) or any(_changed_settings(sides)):
        sides.render_all()
        return
    outputs = [side for change in changed for side in (change.before, change.after) if side and side.resources]
    if not outputs or not sides.after.left_out:
        return
    kinds = {resource.key[:2] for rendered in outputs for resource in rendered.resources}
    has_custom = any(kind[0] not in BUILT_IN_GROUPS and kind not in ARGO_KINDS for kind in kinds)
    wanted, tree = _Gives.ADMISSION | (_Gives.DEFINITIONS if has_custom else 0), sides.revision.now
    names = {rendered.key.environment for rendered in outputs}

    def may_give(path: str) -> bool:
        if path.endswith(".tgz") or (path.endswith(_LEADS_OUT) and tree.glance(path, _names_remote)):
            return has_custom
        return not path.endswith(".md") and bool((tree.glance(path, _gives) or 0) & wanted)

    def is_unseen(request: Request) -> bool:
        node = request.application.node
        if node.get("spec", "syncPolicy", "managedNamespaceMetadata") or _ADMISSION.search(
            request.application.json.encode()
        ):
            return request.key.environment in names
        return has_custom and request.key.environment in names and not sides.head.is_local(request)

    sides.render_also(is_unseen, Touched([*sides.touched.paths, *filter(may_give, tree.files)], [tree]))
    shared = (resource.key for rendered in sides.after.applications.values() for resource in rendered.resources)
    if any(key.kind == "ValidatingAdmissionPolicy" for key in shared):
        sides.render_all()  # any object may be a parameter, and any label of a namespace may count


def _facts(rendered: RenderedApplication | None) -> object:
    return rendered and (rendered.application.json, [resource.json for resource in rendered.resources])


def _reaches_others(change: AppChange) -> bool:
    """Whether an object comes or goes, or one changes that other Applications rely on."""

    def shared(rendered: RenderedApplication | None) -> object:
        if rendered is None:
            return None
        spec = rendered.application.node.get("spec") or rendered.application.node
        settings = [node and node.plain() for node in map(spec.get, ("destination", "project", "syncPolicy"))]
        allotted = {allotment for one in rendered.resources for allotment in allotments(one)}
        return (
            settings,
            allotted,
            {
                one.key: one.json
                if one.key[:2] in _SHARED_KINDS or "Policy" in one.key.kind or sets_up_argocd(one)
                else ""
                for one in rendered.resources
            },
        )

    return shared(change.before) != shared(change.after)


def _changed_settings(sides: Sides) -> Iterator[bool]:
    """For each changed file, whether it may be a project, a setting or a CRD that no Application renders."""
    revision = sides.revision
    read = {
        path
        for snapshot in (sides.before, sides.after)
        for one in snapshot.applications.values()
        for path in one.inputs
    }
    inputs = Touched(read, [])
    for path in revision.changed:
        for tree in (revision.now, revision.then):
            if path.endswith((".yaml", ".yml", ".json")) and tree.is_file(path):
                yield bool((tree.glance(path, _gives) or 0) & _Gives.DEFINITIONS) or (
                    not inputs.covers(path) and bool(tree.glance(path, may_set_up_argocd))
                )


def _gives(data: bytes) -> _Gives:
    definitions = _Gives.DEFINITIONS if b"CustomResourceDefinition" in data else _Gives(0)
    return definitions | (_Gives.ADMISSION if _ADMISSION.search(data) else 0)


def _names_remote(data: bytes) -> bool:
    return bool(_REMOTE.search(data))
