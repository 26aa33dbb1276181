"""A hook that Argo CD runs at other times than its annotation suggests, or never."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.diagnosis import argocd
from preflight.analysis.helm_source import key_location
from preflight.analysis.subject import Subject
from preflight.argocd.controller import hooks
from preflight.argocd.controller.hooks import ARGOCD_HOOK, HELM_HOOK
from preflight.argocd.controller.policy import SYNC_OPTIONS
from preflight.argocd.plugins import holds_placeholder
from preflight.documents.nodes import Mapping
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest

_WAVE = "argocd.argoproj.io/sync-wave"
_POLICIES = ("argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy")
_HOLD_DATA = ("PersistentVolumeClaim", "Namespace", "CustomResourceDefinition", "StatefulSet")
_Problem = tuple[Severity, str, str, str]
"""The severity in a chart of one's own, the annotation, the message and the fix."""


def check(rendered: Subject) -> Iterator[Finding]:
    for source in rendered.sources:
        helm = rendered.helm_of(source)
        for item in source.objects:
            for severity, annotation, message, fix in (*_hook(rendered, item), *_wave(item)):
                if source.has_placeholders and holds_placeholder(item.string_at("metadata", "annotations", annotation)):
                    continue
                at = key_location(item, ("metadata", "annotations", annotation))
                is_upstream = helm.is_upstream(at.file) if helm else not source.is_local
                finding = Finding(
                    Severity.NOTE if is_upstream else severity,
                    at,
                    message,
                    fix=fix,
                    subject=f"{item.string_at('kind')} {annotation}",
                )
                yield helm.placed(finding) if helm else finding


def _hook(rendered: Subject, item: Mapping) -> Iterator[_Problem]:
    if not hooks.is_hook(item):
        yield from _not_a_hook(item)
        return
    own, events = hooks.listed(item, ARGOCD_HOOK), hooks.listed(item, HELM_HOOK)
    if not hooks.is_applied(item, rendered.environment.release):
        yield _never_applied(rendered, item, own, events)
    elif _loses_data(item):
        annotation, word = (ARGOCD_HOOK, own[0]) if own else (HELM_HOOK, events[0])
        message = f"Argo CD runs {word} hooks on every sync, and deletes this {item.string_at('kind')} first each time"
        yield Severity.WARNING, annotation, message, f"make it an ordinary object, ordered by {_WAVE}"
    elif not any(word in hooks.PHASES for word in own):
        yield from _install_or_upgrade(events)
    elif missed := [event for event in events if hooks.HELM_PHASES.get(event, own[0]) not in own]:
        message = f"{ARGOCD_HOOK} is set too, so Argo CD ignores {missed[0]}"
        yield Severity.NOTE, HELM_HOOK, message, "list every phase in Argo CD's annotation"


def _not_a_hook(item: Mapping) -> Iterator[_Problem]:
    """An object of another kind does no harm by staying."""
    is_job = item.string_at("kind") == "Job" and not item.get("metadata", "annotations", ARGOCD_HOOK)
    if is_job and hooks.listed(item, _POLICIES[0]) and "Force=true" not in hooks.listed(item, SYNC_OPTIONS):
        message = (
            "This Job is no hook, so Argo CD ignores its delete policy and keeps it. "
            "While it exists, a change to its Pod template fails the sync"
        )
        yield Severity.WARNING, _POLICIES[0], message, f"add the annotation  {ARGOCD_HOOK}: Sync"


def _never_applied(rendered: Subject, item: Mapping, own: list[str], events: list[str]) -> _Problem:
    annotation = ARGOCD_HOOK if item.get("metadata", "annotations", ARGOCD_HOOK) else HELM_HOOK
    word = next(iter(own or events), "")
    message = f'{argocd(rendered)} knows no hook "{word}", so it never applies this {item.string_at("kind")}'
    if word in (*hooks.HELM_TESTS, "pre-rollback", "post-rollback") and annotation == HELM_HOOK:
        return Severity.NOTE, annotation, message, f"to run it after each sync, add  {ARGOCD_HOOK}: PostSync"
    known = {name.lower(): name for name in (hooks.PHASES if own else hooks.HELM_PHASES)}
    similar = None if "delete" in word.lower() else closest(word.lower(), known)
    fix = f"write {known[similar]}" if similar else "name a hook that this release has, or remove the annotation"
    return Severity.WARNING, annotation, message, fix


def _loses_data(item: Mapping) -> bool:
    """With no policy, the old object is deleted before the new one is made."""
    policies = {word.replace("-", "").lower() for name in _POLICIES for word in hooks.listed(item, name)}
    is_replaced = not policies or "beforehookcreation" in policies
    holds_data = item.string_at("kind") in _HOLD_DATA and bool(item.string_at("metadata", "name"))
    return holds_data and is_replaced and bool(hooks.sync_phases(item))


def _install_or_upgrade(events: list[str]) -> Iterator[_Problem]:
    installs, upgrades = (
        [event for event in events if event in hooks.HELM_PHASES and event.endswith(end)]
        for end in ("install", "upgrade")
    )
    if installs and not upgrades:
        message = f"Argo CD runs this {installs[0]} hook on every sync, not only on the first"
        yield Severity.NOTE, HELM_HOOK, message, "make sure that it can run again"
    elif upgrades and not installs:
        message = f"Argo CD runs this {upgrades[0]} hook on the very first sync too, where helm install skips it"
        yield Severity.NOTE, HELM_HOOK, message, "make sure that it can run before anything is installed"


def _wave(item: Mapping) -> Iterator[_Problem]:
    wave = item.string_at("metadata", "annotations", _WAVE)
    if wave and not re.fullmatch(r"[-+]?[0-9]+", wave):
        yield Severity.WARNING, _WAVE, "This wave is no whole number, so Argo CD ignores it", 'write it like "1"'
