"""All that differs between releases of Argo Workflows and of its chart."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from preflight.model.errors import PreflightError
from preflight.workflows.durations import Grammar

_VERSION = re.compile(r"v?(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?(?:[-+].*)?")


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"v{self.major}.{self.minor}.{self.patch}"

    @classmethod
    def of(cls, text: str) -> Version:
        return cls(*map(int, text.split(".")))


ENDLESS = Version(10**6, 0, 0)


class Span(NamedTuple):
    """The releases that a controller may be, both ends included."""

    first: Version
    last: Version

    @property
    def is_exact(self) -> bool:
        return self.first == self.last

    def holds(self, other: Span) -> bool:
        return self.first <= other.first and other.last <= self.last

    def __str__(self) -> str:
        if self.last == ENDLESS:
            return "an unknown version"
        return str(self.first) if self.is_exact else f"a version from {self.first} to {self.last}"


# Expression tags came with v3.1.0, and nothing older is modelled.
UNKNOWN_VERSION = Span(Version(3, 1, 0), ENDLESS)


class EnvMerge(Enum):
    NONE = auto()
    BY_POSITION = auto()
    BY_NAME = auto()


@dataclass(frozen=True)
class Behaviour:
    """What the controller does from the release `since` until the next row."""

    since: Version = Version(0, 0, 0)  # noqa: RUF009
    has_expression_tags: bool = False
    has_from_json: bool = False
    fails_on_bad_expression: bool = False
    strict_config: bool = False
    env_merge: EnvMerge = EnvMerge.NONE
    executor_env: tuple[str, ...] = ()
    """The variables that the executor's container starts with."""
    executor_env_is_whole: bool = False
    """Whether only the instance ID and `executor.env` follow them."""
    delete_delay: Grammar | None = None
    schema_misstates_delete_delay: bool = False


POD_FIELDS = {"ARGO_POD_NAME": "metadata.name", "ARGO_POD_UID": "metadata.uid"}
"""The executor's variables that come from a `fieldRef`. Its others are literals."""
_RUNTIME, _DEBUG = "ARGO_CONTAINER_RUNTIME_EXECUTOR", "GODEBUG"
_NAME, _UID = "ARGO_WORKFLOW_NAME", "ARGO_WORKFLOW_UID"

_CHANGES: dict[str, dict[str, Any]] = {
    "3.1.0": {"has_expression_tags": True},
    "3.2.1": {"has_from_json": True},
    "3.3.0": {"env_merge": EnvMerge.BY_POSITION, "executor_env": ("ARGO_POD_NAME", _RUNTIME, _DEBUG, _NAME, _UID)},
    "3.3.2": {"executor_env": (*POD_FIELDS, _RUNTIME, _DEBUG, _NAME)},
    "3.4.0": {"strict_config": True, "executor_env": (*POD_FIELDS, _DEBUG, _NAME), "executor_env_is_whole": True},
    "3.5.0": {"delete_delay": Grammar.GO, "schema_misstates_delete_delay": True},
    "3.5.2": {"executor_env": (*POD_FIELDS, _DEBUG, _NAME, _UID)},
    # From here on only names count. GODEBUG leaves the list later, and is left out at once.
    "3.5.5": {"env_merge": EnvMerge.BY_NAME, "executor_env": (*POD_FIELDS, _NAME, _UID)},
    "3.5.11": {"delete_delay": Grammar.GO_OR_SECONDS, "schema_misstates_delete_delay": False},
    "3.7.11": {"fails_on_bad_expression": True},
    "4.0.0": {"fails_on_bad_expression": False},
    "4.0.2": {"fails_on_bad_expression": True},
}

KEYS_GONE_WHEN_STRICT = frozenset(
    {"containerRuntimeExecutor", "containerRuntimeExecutors", "kubeletPort", "kubeletInsecure", "dockerSockPath"}
    | {"executorImage", "executorImagePullPolicy", "executorResources"}
)
CHART_TEMPLATES_GCS_AND_AZURE = Version(0, 26, 6)
CHART_ALWAYS_HAS_ARTIFACTS = Version(0, 26, 0)
CHART_HAS_SSO_SWITCH = Version(0, 29, 0)
CHART_DROPS_RUNTIME_EXECUTOR = Version(0, 18, 0)
CHART_PASSES_SINCE = {
    "initialDelay": "0.5.2",
    "resourceRateLimit": "0.9.0",
    "mainContainer": "0.16.3",
    "metricsTTL": "0.18.0",
    "azure": "0.19.4",
    "customArtifactRepository": "0.20.7",
    "retentionPolicy": "0.20.11",
    "kubeConfig": "0.22.3",
    "envFrom": "0.22.6",
    "podGCDeleteDelayDuration": "0.22.7",
    "podGCGracePeriodSeconds": "0.22.7",
    "columns": "0.29.2",
    "args": "0.32.1",
    "synchronization": "0.45.23",
    "failedPodRestart": "1.0.3",
}
"""The first chart that puts a key of its values into the controller's config."""


@cache
def behaviours(span: Span) -> tuple[Behaviour, ...]:
    """Each way in which a release of `span` may behave, oldest first."""
    rows = [Behaviour()]
    for since, changes in _CHANGES.items():
        rows.append(replace(rows[-1], since=Version.of(since), **changes))
    ends = [row.since for row in rows[1:]] + [ENDLESS]
    return tuple(row for row, end in zip(rows, ends, strict=True) if row.since <= span.last and span.first < end)


@cache
def facts() -> dict[str, Any]:
    """Key names and chart versions by release, derived from upstream's tags by tests/workflows/derive_facts.py."""
    return dict(json.loads(Path(__file__).with_name("facts.json").read_bytes()))


def newest_read() -> Version:
    return Version.of(facts()["newest"])


def span_of_tag(tag: str) -> Span:
    """What an image tag or a flag says. `3.5` is any patch of it; `latest` says nothing."""
    match = _VERSION.fullmatch(tag.partition("@")[0].strip())
    if not match:
        return UNKNOWN_VERSION
    major, minor, patch = int(match[1]), int(match[2]), match[3]
    return Span(Version(major, minor, int(patch or 0)), Version(major, minor, int(patch or 99)))


def require_version(text: str, given_as: str) -> None:
    if span_of_tag(text) == UNKNOWN_VERSION:
        raise PreflightError(f"{given_as}: {text!r} is not a version such as 3.5.4")


def covering(spans: Iterable[Span]) -> Span:
    known = list(spans) or [UNKNOWN_VERSION]
    return Span(min(span.first for span in known), max(span.last for span in known))


def resolve_chart(constraint: str) -> tuple[Version | None, Span]:
    """The chart version that Helm picks, and the Workflows version that it installs."""
    from preflight.fetch.versions import highest

    apps = {chart: app for app, charts in facts()["charts"].items() for chart in charts.split()}
    newest = max(apps, key=Version.of)
    later = Span(Version.of(apps[newest]), ENDLESS)
    chosen = constraint if constraint in apps else highest(constraint, list(apps)) if constraint else None
    if chosen:
        return Version.of(chosen), later if chosen == newest != constraint else span_of_tag(apps[chosen])
    wanted = span_of_tag(constraint.lstrip("^~>= ").replace("x", "0").replace("*", "0"))
    if wanted != UNKNOWN_VERSION and wanted.first > Version.of(newest):
        return wanted.first, later
    return None, UNKNOWN_VERSION
