"""A chart whose output differs from one render to the next."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import object_name
from preflight.analysis.helm_source import HelmSource, key_location
from preflight.analysis.subject import Subject
from preflight.analysis.template_mentions import first_evaluated, live_mentions, mentions_from
from preflight.argocd.controller import hooks
from preflight.documents.nodes import KeyPath, Mapping, dotted
from preflight.helm.templates import Mention
from preflight.helm.unstable_functions import CLOCK, RANDOM
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        yield from _clock(helm)
        if not (candidates := live_mentions(helm, RANDOM)):
            continue
        reported: set[Mention] = set()
        for item, other in zip(helm.source.objects, helm.counterpart(rendered.trial(fresh=True)).objects, strict=False):
            if not hooks.is_applied(item, rendered.environment.release) or item.plain() == other.plain():
                continue
            for path in _differences(item, other):
                if (mention := _cause(helm, item, path, candidates)) and mention not in reported:
                    reported.add(mention)
                    yield helm.placed(_finding(rendered, item, path, mention))


def _clock(helm: HelmSource) -> Iterator[Finding]:
    """Two renders in a row may see the same time, so it is enough that the call is reached."""
    calls = live_mentions(helm, CLOCK)
    if call := first_evaluated(helm, [call for call in calls if not helm.is_upstream(call.file)]):
        printed = [item for item in helm.source.objects if item.location().path == call.file.path]
        is_harmless = printed and all(map(hooks.is_hook, printed))
        message = f"{call.word} changes the output without a commit, whenever Argo CD renders the chart again"
        severity = Severity.NOTE if is_harmless else Severity.WARNING
        yield Finding(
            severity, call.location(), message, fix="use a checksum of what should cause the change", subject=call.word
        )


def _differences(item: Mapping, other: Mapping) -> Iterator[KeyPath]:
    for path, node in item.walk():
        twin = other.get(*path)
        if not any(node.children()) and (twin is None or twin.plain() != node.plain()):
            yield path


def _cause(helm: HelmSource, item: Mapping, path: KeyPath, candidates: list[Mention]) -> Mention | None:
    """None for a checksum, which only follows another object."""
    at = key_location(item, path)
    in_file = [mention for mention in candidates if mention.file.path == at.path and mention.location().line <= at.line]
    if in_file or "checksum" in str(path[-1]).lower():
        return in_file[-1] if in_file else None
    return next(iter(mentions_from(helm, RANDOM, [at.file]) or candidates))


def _finding(rendered: Subject, item: Mapping, path: KeyPath, mention: Mention) -> Finding:
    kind, name = item.string_at("kind"), item.string_at("metadata", "name")
    ignored = any(
        entry.string_at("kind") in (kind, "*") and entry.string_at("name") in (name, "")
        for entry in rendered.application.node.items_at("spec", "ignoreDifferences")
    )
    # A name that varies cannot stand in a message that is to be the same on each run.
    what = f"the name of a {kind}" if path == ("metadata", "name") else f"{dotted(path)} of {object_name(item)}"
    is_harmless = ignored or hooks.is_hook(item)
    effect = "" if is_harmless else ", so the Application turns OutOfSync and a sync overwrites it"
    printed = key_location(item, path, "changes")
    return Finding(
        Severity.NOTE if is_harmless else Severity.WARNING,
        mention.location(),
        f"{mention.word} makes {what} anew on each render{effect}",
        related=(printed,) * (printed[:2] != mention.location()[:2]),
        fix="supply the value from the values or from a Secret of its own: under Argo CD, lookup cannot keep it",
        subject=f"{mention.word} {kind} {dotted(path)}",
    )
