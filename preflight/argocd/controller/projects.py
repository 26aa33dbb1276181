"""What an AppProject permits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body, list_at, text_at, texts_at, value_at
from preflight.argocd.globs.dialects import gobwas_match, path_match, url_match
from preflight.argocd.releases import Feature, Release
from preflight.model.keys import ObjectKey

_SSH = re.compile(r"(ssh://)?[^/:]*?@[^@]+")
_BAD_PORT = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/@]*@)?[^/@\[:]*:[0-9]*[^0-9/@][^/@]*(?:/|$)")
_KEPT_BY_GO = re.compile(r"[\w.~:/@!$&'()*+,;=\[\]-]*", re.ASCII)
_JOINED = (
    "sourceRepos",
    "destinations",
    "clusterResourceWhitelist",
    "clusterResourceBlacklist",
    "namespaceResourceWhitelist",
    "namespaceResourceBlacklist",
)


class Destination(NamedTuple):
    """A cluster. None stands for a part that the repository does not show."""

    server: str | None
    name: str | None


class Permissions(NamedTuple):
    """A project's spec. Where a part of the question is unknown, the answer is the permissive one."""

    spec: Body
    release: Release

    def joined(self, other: Body) -> Permissions:
        """With the lists of a global project, or the repositories and clusters that are scoped to this one."""
        longer = {name: list_at(self.spec, name) + more for name in _JOINED if (more := list_at(other, name))}
        return self._replace(spec={**self.spec, **longer})

    def permits_source(self, url: str) -> bool:
        patterns = texts_at(self.spec, "sourceRepos")
        if not all(_KEPT_BY_GO.fullmatch(text.strip()) for text in (url, *patterns)):
            return True  # Go escapes the other characters in ways that are not modelled.
        url = normal_url(url)
        denials = [url_match(normal_url(one[1:]), url) for one in patterns if one.startswith("!")]
        others = (normal_url(one) for one in patterns if not one.startswith("!"))
        # A denial that does not match counts as a permission.
        return not any(denials) and (bool(denials) or any(one == "*" or url_match(one, url) for one in others))

    def permits_destination(self, cluster: Destination, namespace: str) -> bool:
        is_permitted = False
        for item in list_at(self.spec, "destinations"):
            name, server, space = (text_at(item, field) for field in ("name", "server", "namespace"))
            by_name, by_server = _may_match(name, cluster.name), _may_match(server, cluster.server)
            by_namespace = _matches(space, namespace)
            if (by_name or by_server) and by_namespace:
                is_permitted = True
                continue
            denies_name, denies_server = not by_name and name[:1] == "!", not by_server and server[:1] == "!"
            denies_namespace = not by_namespace and space[:1] == "!"
            if self.release.has(Feature.DENIAL_NEEDS_WHOLE_DESTINATION):
                denies_server &= by_namespace
                denies_namespace &= by_server and (cluster.server is not None or server == "*")
            if denies_name or denies_server or denies_namespace:
                return False
        return is_permitted

    def refusing_list(self, key: ObjectKey, is_namespaced: bool) -> str | None:
        """The name of the list that keeps the object's kind out, if one does."""
        scope = "namespace" if is_namespaced else "cluster"
        allowed, denied = f"{scope}ResourceWhitelist", f"{scope}ResourceBlacklist"
        name = key.name if not is_namespaced and self.release.has(Feature.PROJECT_LISTS_NAMES) else None
        if _lists(list_at(self.spec, denied), key, name):
            return denied
        is_open = is_namespaced and value_at(self.spec, allowed) is None
        return None if is_open or _lists(list_at(self.spec, allowed), key, name) else allowed

    def permits_applications_in(self, namespace: str) -> bool:
        """For a namespace other than Argo CD's own."""
        return may_list_namespace(texts_at(self.spec, "sourceNamespaces"), namespace, self.release)


def may_list_namespace(patterns: Iterable[str], namespace: str, release: Release) -> bool:
    """A regular expression of the checked repository is not run, and so may match."""
    has_regexes = release.has(Feature.NAMESPACE_REGEXES)
    return any((has_regexes and one[:1] == one[-1:] == "/") or gobwas_match(one, namespace) for one in patterns)


def normal_url(url: str) -> str:
    """Empty for one that Go cannot parse."""
    url = url.strip().lower()
    if _SSH.fullmatch(url) and not url.startswith("ssh://"):
        url = "ssh://" + url.replace(":", "/", 1)
    return "" if _BAD_PORT.match(url) else url.removesuffix(".git").removeprefix("ssh://")


def _matches(pattern: str, text: str) -> bool:
    return not gobwas_match(pattern[1:], text) if pattern[:1] == "!" else gobwas_match(pattern, text)


def _may_match(pattern: str, text: str | None) -> bool:
    return bool(pattern) if text is None else bool(text) and _matches(pattern, text)


def _lists(items: list[object], key: ObjectKey, name: str | None) -> bool:
    return any(
        path_match(text_at(item, "kind"), key.kind)
        and path_match(text_at(item, "group"), key.group)
        and (name is None or path_match(text_at(item, "name") or "*", name))
        for item in items
    )
