"""What a template learns from `helm install` and does not learn from Argo CD."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from preflight.analysis.diagnosis import argocd
from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.analysis.template_mentions import live_mentions
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.helm_command import release_namespace
from preflight.helm.templates import Mention
from preflight.model.findings import Finding, Severity

_HISTORY = re.compile(r"\.Release\.(?:IsUpgrade|IsInstall|Revision)\b")
_NAMESPACE = re.compile(r"\.Release\.Namespace\b")
_KUBE_VERSION = re.compile(r"\.Capabilities\.KubeVersion(?:\.(?:Git)?Version)?(?![\w.])")
_IGNORES_PATCH = re.compile(r'semverCompare\s+"(?![^"]*\d\.\d+\.[1-9])')


def check(rendered: Subject) -> Iterator[Finding]:
    release = rendered.environment.release
    for helm in rendered.working_helm_sources:
        message = "To Argo CD every sync is a first install: IsInstall is true, IsUpgrade false and Revision 1"
        yield from _notes(helm, live_mentions(helm, _HISTORY), message, "drive the behaviour from a value", "history")
        if not release_namespace(rendered.application, helm.source.spec, release):
            message = "The Application has no destination namespace, so this is whatever Helm falls back to"
            fix = "set destination.namespace"
            if rendered.application.is_hydrated and not release.has(Feature.HYDRATOR_SENDS_NAMESPACE):
                message = "Before Argo CD 3.3 the hydrator gives Helm no namespace, so this is what Helm falls back to"
                fix = "take the namespace from a value"
            yield from _notes(helm, live_mentions(helm, _NAMESPACE)[:1], message, fix, "namespace")
        is_given = release.has(Feature.SOURCE_SETS_CAPABILITIES) and helm.source.spec.string_at("helm", "kubeVersion")
        if not release.has(Feature.KUBE_VERSION_HAS_PATCH) and not is_given and not rendered.application.is_hydrated:
            uses = [use for use in live_mentions(helm, _KUBE_VERSION) if not _IGNORES_PATCH.search(use.location().text)]
            message = f"{argocd(rendered)} drops the patch number of the cluster's version: v1.34.3 arrives as v1.34.0"
            yield from _notes(helm, uses, message, "take the full version from a value", "version")


def _notes(helm: HelmSource, mentions: list[Mention], message: str, fix: str, subject: str) -> Iterator[Finding]:
    for _, in_file in groupby(sorted(mentions, key=lambda m: (m.file.path, m.start)), lambda m: m.file.path):
        first, *others = (mention.location() for mention in in_file)
        lines = tuple(other.line for other in others)
        yield helm.placed(Finding(Severity.NOTE, first, message, other_lines=lines, fix=fix, subject=subject))
