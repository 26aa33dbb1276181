"""What argocd-cm and argocd-cmd-params-cm say. Of several versions of one, the most permissive counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from preflight.argocd.controller.bodies import value_at
from preflight.argocd.controller.differences import IgnoreRule, ignore_rule
from preflight.argocd.controller.exclusions import Exclusions, kind_filters, stock_exclusions
from preflight.argocd.controller.tasks import CRD
from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.tracking import INSTANCE_LABEL
from preflight.documents.nodes import Node
from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile
from preflight.sync.setup import LABEL_KEY, PARAMETERS, SETTINGS, Piece, setting

_CUSTOMIZATIONS = "resource.customizations"
_PRESERVE_UNKNOWN_FIELDS = IgnoreRule(*CRD, "", "", ("/spec/preserveUnknownFields",), (), ())


@dataclass(frozen=True)
class ArgoSettings:
    release: Release
    config_maps: Sequence[Piece]

    @property
    def is_in_sight(self) -> bool:
        return bool(self.config_maps)

    @cached_property
    def namespaces(self) -> set[str]:
        """Where Argo CD is installed, if that shows."""
        return {piece.namespace for piece in self.config_maps} - {""}

    @cached_property
    def application_namespaces(self) -> list[str]:
        return [word.strip() for text in self._texts(PARAMETERS, "application.namespaces") for word in text.split(",")]

    @cached_property
    def diffs_on_server(self) -> bool:
        return self.release.has(Feature.SERVER_SIDE_DIFF) and "true" in self._texts(
            PARAMETERS, "controller.diff.server.side"
        )

    @cached_property
    def tracks_by_another_label(self) -> bool:
        return any(key != INSTANCE_LABEL for key in self._texts(SETTINGS, LABEL_KEY))

    @cached_property
    def applicationset_policy(self) -> tuple[str, bool]:
        """The controller's policy, and whether an ApplicationSet may override it."""
        policy = next(iter(self._texts(PARAMETERS, "applicationsetcontroller.policy")), "")
        overrides = self._texts(PARAMETERS, "applicationsetcontroller.enable.policy.override")
        return policy, "true" in overrides if overrides else not policy

    @cached_property
    def global_projects(self) -> list[Node]:
        return [item for text in self._texts(SETTINGS, "globalProjects") for item in _items(text)]

    @cached_property
    def ignore_rules(self) -> tuple[IgnoreRule, ...]:
        stock = () if self.release.has(Feature.COMPARES_PRESERVE_UNKNOWN_FIELDS) else (_PRESERVE_UNKNOWN_FIELDS,)
        return stock + tuple(
            ignore_rule(entry)._replace(group=group, kind=kind)
            for group, kind, text in self._customizations("ignoreDifferences", "ignoreDifferences")
            for entry in _documents(text)
        )

    def knows_health_of(self, kind: str) -> bool:
        """Whether it has a health check of its own."""
        return not self._kinds_with_health.isdisjoint((kind, "*"))

    @cached_property
    def _kinds_with_health(self) -> set[str]:
        return {kind for _, kind, _ in self._customizations("health", "health.lua")}

    @cached_property
    def ignores_aggregated_roles(self) -> bool:
        texts = self._texts(SETTINGS, "resource.compareoptions")
        return any(options.is_true("ignoreAggregatedRoles") for text in texts for options in _documents(text))

    @cached_property
    def exclusions(self) -> list[Exclusions]:
        """One for each version. Where none is whole, the stock list stands in for what it does not set."""
        stock = stock_exclusions(self.release)
        found = []
        for piece in self._named(SETTINGS):
            excluded, included = (setting(piece, f"resource.{name}") for name in ("exclusions", "inclusions"))
            if excluded is not None or included is not None or not piece.may_be_partial:
                own = stock if excluded is None and piece.may_be_partial else kind_filters(_items(excluded or ""))
                found.append(Exclusions(own, kind_filters(_items(included or ""))))
        return found or [Exclusions(stock)]

    def _named(self, name: str) -> list[Piece]:
        return [piece for piece in self.config_maps if piece.name == name]

    def _texts(self, config_map: str, name: str) -> list[str]:
        return [text for piece in self._named(config_map) if (text := setting(piece, name))]

    def _customizations(self, name: str, old_name: str) -> Iterator[tuple[str, str, str]]:
        """Group, kind and text, from a key of their own or from the older map that holds them all."""
        for document in (one for text in self._texts(SETTINGS, _CUSTOMIZATIONS) for one in _documents(text)):
            for key, entry in document.entries_at().items():
                if text := entry.value.string_at(old_name):
                    yield *key.rpartition("/")[::2], text
        prefix = f"{_CUSTOMIZATIONS}.{name}."
        for piece in self._named(SETTINGS):
            data = value_at(piece.body, "data")
            for key in data if isinstance(data, dict) else ():
                if key.startswith(prefix) and (text := setting(piece, key) or ""):
                    group, _, kind = key.removeprefix(prefix).rpartition("_")
                    yield ("*", "*", text) if (group, kind) == ("", "all") else (group, kind, text)


def _documents(text: str) -> list[Node]:
    return readable_documents(SourceFile(SETTINGS, text.encode(errors="replace")))[:1]


def _items(text: str) -> list[Node]:
    return [item for document in _documents(text) for item in document.items_at()]
