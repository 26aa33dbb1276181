"""Which Applications a project's sync window is for."""

from __future__ import annotations

from preflight.argocd.controller.bodies import Body, texts_at
from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Node

SELECTORS = ("applications", "clusters", "namespaces")


def is_for(window: Body, application: Node, release: Release) -> bool:
    name, server, namespace = (
        application.string_at("spec", "destination", one) for one in ("name", "server", "namespace")
    )
    own = [application.string_at("metadata", "name")], list(filter(None, (name, server))), [namespace]
    matches = [
        any(gobwas_match(pattern, text) for pattern in patterns for text in texts)
        for field, texts in zip(SELECTORS, own, strict=True)
        if (patterns := texts_at(window, field))
    ]
    needs_all = window.get("andOperator") is True and release.has(Feature.WINDOWS_HAVE_AND)
    return any(matches) and (all(matches) or not needs_all)
