"""An Application's sync policy, and how the options of an object change it. Options are compared as exact strings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from preflight.argocd.controller.bodies import Annotations, words
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.model.lookalikes import Lookalikes

SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
COMPARE_OPTIONS = "argocd.argoproj.io/compare-options"

_Known = dict[str, Feature | None]
_ON_APPLICATION: _Known = {
    "CreateNamespace=true": None,
    "ApplyOutOfSyncOnly=true": None,
    "FailOnSharedResource=true": None,
    "RespectIgnoreDifferences=true": None,
    "PruneLast=true": None,
    "PrunePropagationPolicy=foreground": None,
    "PrunePropagationPolicy=background": None,
    "PrunePropagationPolicy=orphan": None,
    "Replace=true": None,
    "ServerSideApply=true": None,
    "Validate=false": None,
    "SkipDryRunOnMissingResource=true": Feature.APPLICATION_SKIPS_DRY_RUN,
    "ClientSideApplyMigration=false": Feature.APPLY_MIGRATION,
    "Prune=false": Feature.APPLICATION_KEEPS_OBJECTS,
    "Prune=confirm": Feature.APPLICATION_KEEPS_OBJECTS,
    "Delete=false": Feature.APPLICATION_KEEPS_OBJECTS,
    "Delete=confirm": Feature.APPLICATION_KEEPS_OBJECTS,
}
_ON_OBJECT: _Known = {
    "PruneLast=true": None,
    "Replace=true": None,
    "Force=true": Feature.FORCE_ANNOTATION,
    "ServerSideApply=true": None,
    "ServerSideApply=false": Feature.SERVER_SIDE_OPT_OUT,
    "Validate=false": None,
    "SkipDryRunOnMissingResource=true": None,
    "Prune=false": None,
    "Prune=confirm": Feature.CONFIRMS_DELETION,
    "Delete=false": None,
    "Delete=confirm": Feature.CONFIRMS_DELETION,
}
_EVERY_OPTION = frozenset({*_ON_APPLICATION, *_ON_OBJECT})
_OPPOSITES = {"true": "false", "false": "true"}
_DEFAULTS = (
    frozenset(
        f"{name}={_OPPOSITES[value]}"
        for name, _, value in (option.partition("=") for option in _EVERY_OPTION)
        if value in _OPPOSITES
    )
    - _EVERY_OPTION
)
_SIMILAR = Lookalikes(_EVERY_OPTION)


def is_harmless_option(option: str) -> bool:
    """Whether it asks for what Argo CD does anyway, as `Validate=true` does."""
    return option == "ServerSideApply=false" or option.lower() in map(str.lower, _DEFAULTS)


def meant_option(option: str) -> str | None:
    """The option, of any place or release, that this is or resembles."""
    if option in _EVERY_OPTION:
        return option
    option = option.replace(":", "=") if "=" in option or ":" in option else f"{option}=true"
    return option if option in _EVERY_OPTION else _SIMILAR.of(option)


def application_options(release: Release) -> frozenset[str]:
    """Those that have an effect in `syncOptions`."""
    return _of_release(_ON_APPLICATION, release)


def object_options(release: Release) -> frozenset[str]:
    """Those that have an effect in an object's annotation."""
    return _of_release(_ON_OBJECT, release)


def _of_release(known: _Known, release: Release) -> frozenset[str]:
    return frozenset(option for option, feature in known.items() if feature is None or release.has(feature))


class Method(NamedTuple):
    """How one object is sent. `replace` wins over `server_side`."""

    server_side: bool
    replace: bool
    force: bool
    validate: bool


class SyncPolicy(NamedTuple):
    release: Release
    is_automated: bool
    prunes: bool
    """Whether automatic syncs prune."""
    self_heals: bool
    allows_empty: bool
    options: tuple[str, ...]
    """`syncOptions`, as written."""
    manages_namespace: bool
    """Whether `CreateNamespace` also keeps the labels and annotations of the namespace."""

    @property
    def creates_namespace(self) -> bool:
        return "CreateNamespace=true" in self.options

    @property
    def is_server_side(self) -> bool:
        return "ServerSideApply=true" in self.options

    @property
    def respects_ignored(self) -> bool:
        """Whether a sync leaves the live value of a field that `ignoreDifferences` names."""
        return "RespectIgnoreDifferences=true" in self.options

    @property
    def fails_on_shared(self) -> bool:
        return "FailOnSharedResource=true" in self.options

    def method(self, annotations: Annotations, live: Annotations | None = None) -> Method:
        own = words(annotations, SYNC_OPTIONS)
        either = own + words(live, SYNC_OPTIONS) if live and self.release.has(Feature.READS_LIVE_OPTIONS) else own
        opts_out = "ServerSideApply=false" in own and self.release.has(Feature.SERVER_SIDE_OPT_OUT)
        return Method(
            server_side=(self.is_server_side or "ServerSideApply=true" in own) and not opts_out,
            replace="Replace=true" in (*self.options, *either),
            force="Force=true" in either and self.release.has(Feature.FORCE_ANNOTATION),
            validate="Validate=false" not in (*self.options, *own),
        )

    def skips_missing_kind(self, annotations: Annotations) -> bool:
        shared = self.options if self.release.has(Feature.APPLICATION_SKIPS_DRY_RUN) else ()
        return "SkipDryRunOnMissingResource=true" in (*shared, *words(annotations, SYNC_OPTIONS))

    def protection(self, name: str, annotations: Annotations) -> str:
        """The value of `Prune` or `Delete` for a live object: "false", "confirm" or ""."""
        own = words(annotations, SYNC_OPTIONS)
        if self.release.has(Feature.APPLICATION_KEEPS_OBJECTS):
            value = _first_value(name, [*own, *self.options])
            return value if value in ("false", "confirm") else ""
        if f"{name}=false" in own:
            return "false"
        return "confirm" if f"{name}=confirm" in own and self.release.has(Feature.CONFIRMS_DELETION) else ""


def _first_value(name: str, options: Iterable[str]) -> str:
    return next((option.partition("=")[2] for option in options if option.startswith(f"{name}=")), "")


def sync_policy(application: Node, release: Release) -> SyncPolicy:
    policy = application.get("spec", "syncPolicy") or application
    switch = policy.get("automated", "enabled") if release.has(Feature.AUTOMATED_HAS_SWITCH) else None
    is_off = isinstance(switch, Scalar) and switch.value is False
    is_automated = isinstance(policy.get("automated"), Mapping) and not is_off
    return SyncPolicy(
        release,
        is_automated,
        prunes=is_automated and policy.is_true("automated", "prune"),
        self_heals=is_automated and policy.is_true("automated", "selfHeal"),
        allows_empty=policy.is_true("automated", "allowEmpty"),
        options=tuple(item.string_at() for item in policy.items_at("syncOptions")),
        manages_namespace=isinstance(policy.get("managedNamespaceMetadata"), Mapping),
    )
