"""A sync option that has no effect as it is written, or where it is written."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.bodies import value_at, words
from preflight.argocd.controller.policy import (
    SYNC_OPTIONS,
    application_options,
    is_harmless_option,
    meant_option,
    object_options,
)
from preflight.argocd.controller.tasks import CRD, NAMESPACE
from preflight.argocd.releases import Release
from preflight.model.findings import Finding, Severity
from preflight.model.keys import ObjectKey
from preflight.model.lookalikes import Lookalikes
from preflight.model.words import listed

_ANNOTATIONS = [
    f"argocd.argoproj.io/{name}"
    for name in ("sync-options", "sync-wave", "hook", "hook-delete-policy", "compare-options")
]
_OF_AUTOMATED = {name.lower(): name for name in ("prune", "selfHeal", "allowEmpty")}
_SIMILAR_ANNOTATIONS = Lookalikes(_ANNOTATIONS)


def check(subject: SyncSubject) -> Iterator[Finding]:
    if subject.has_final_spec:
        yield from _on_application(subject)
        yield from _on_objects(subject)
        yield from _namespace_metadata(subject)


def _on_application(subject: SyncSubject) -> Iterator[Finding]:
    plan, release = subject.plan, subject.instance.release
    for index, option in enumerate(plan.policy.options):
        if option in application_options(release) or is_harmless_option(option) or UNKNOWN in option:
            continue
        meant = meant_option(option)
        message, fix = _diagnosis(option, release, is_on_object=False)
        is_needed = plan.namespace in subject.cluster.namespace_users
        lacks = is_needed and not subject.instance.has_namespace(subject.cluster, plan.namespace)
        stops = meant == "CreateNamespace=true" and lacks
        message += f". Unless the namespace {plan.namespace} exists, the sync fails" * stops
        severity = Severity.NOTE if meant in plan.policy.options and meant != option else Severity.WARNING
        finding = subject.finding(severity, message, fix=fix, about=option, stops_sync=stops)
        yield subject.at_declared(finding, ("spec", "syncPolicy", "syncOptions", index))


def _on_objects(subject: SyncSubject) -> Iterator[Finding]:
    plan, release = subject.plan, subject.instance.release
    seen: set[str] = set()
    for target in (one for one in plan.targets.values() if one.annotations):
        problems = {
            option: (SYNC_OPTIONS, *_diagnosis(option, release, is_on_object=True))
            for option in words(target.annotations, SYNC_OPTIONS)
            if option not in object_options(release) and not is_harmless_option(option)
            # The Application may give what the annotation cannot.
            if option not in plan.policy.options or option not in application_options(release)
        }
        for name in target.annotations:
            if name not in _ANNOTATIONS and (similar := _SIMILAR_ANNOTATIONS.of(name)):
                problems[name] = name, f"Argo CD does not read the annotation {name}", f"write {similar}"
        for text, (name, message, fix) in problems.items():
            if text not in seen and UNKNOWN not in text:
                seen.add(text)
                is_own = plan.rendered.sources[target.resource.source].is_local and target.key[:2] != CRD
                finding = subject.finding(Severity.WARNING if is_own else Severity.NOTE, message, fix=fix, about=text)
                yield subject.at_field(finding, target, ("metadata", "annotations", name), key=name == text)


def _namespace_metadata(subject: SyncSubject) -> Iterator[Finding]:
    plan, path = subject.plan, ("spec", "syncPolicy", "managedNamespaceMetadata")
    target = plan.targets.get(ObjectKey(*NAMESPACE, "", plan.namespace))
    own = target.resource.body.get("metadata") if target else None
    lost = [
        name
        for field in ("labels", "annotations")
        for name, entry in subject.node.entries_at(*path, field).items()
        if entry.value.plain() != value_at(own, field, name)
    ]
    if lost and target and target in plan.applied:
        why, fix = "the Application's own Namespace manifest replaces it", f"put {listed(lost)} in that manifest"
    elif lost and "CreateNamespace=true" not in map(meant_option, plan.policy.options):
        why, fix = "it needs the sync option CreateNamespace=true", "add CreateNamespace=true to syncOptions"
    else:
        return
    message = f"managedNamespaceMetadata does not reach the namespace: {why}"
    yield subject.at_declared(subject.finding(Severity.WARNING, message, fix=fix, about=path[-1]), path, key=True)


def _diagnosis(option: str, release: Release, *, is_on_object: bool) -> tuple[str, str]:
    here, there = application_options(release), object_options(release)
    here, there = (there, here) if is_on_object else (here, there)
    meant = meant_option(option)
    if meant in here:
        return f"Argo CD compares options as exact text, so it ignores {option}", f"write {meant}"
    if meant in there:
        place = "the Application's spec.syncPolicy.syncOptions" if is_on_object else f"the annotation {SYNC_OPTIONS}"
        where = "on an object" if is_on_object else "in syncOptions"
        return f"Argo CD {release} ignores {option} {where}", f"put {meant} in {place}"
    if meant:
        return f"Argo CD {release} does not have the option {meant} yet", "remove it, or upgrade Argo CD"
    message = f"Argo CD has no sync option {option}, and ignores it"
    if option.startswith("ServerSideDiff"):
        return message, "put it in the Application's annotation argocd.argoproj.io/compare-options"
    if "," in option:
        return message, "write each option as an item of its own"
    if name := _OF_AUTOMATED.get(option.partition("=")[0].lower()):
        return message, f"set {name} under syncPolicy.automated instead"
    return message, "remove it"
