"""The build variables, and their substitution into parameters and paths."""

from __future__ import annotations

import re
from collections.abc import Mapping

from preflight.argocd.application import Application
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Node

Variables = Mapping[str, str]

# Go's os.Expand: a name in braces, an unclosed brace, one of the shell's special names, or a plain name.
REFERENCE = re.compile(r"\$(?:\{([^}]*)\}|(\{)|([*#$@!?0-9-])|(\w+))", re.ASCII)


def substitute(text: str, variables: Variables) -> str:
    """`$$` is a dollar sign. Any other name that is not a build variable becomes nothing."""

    def value(reference: re.Match[str]) -> str:
        name = reference[reference.lastindex or 0]
        return "$" if name == "$" else variables.get(name, "")

    return REFERENCE.sub(value, text)


def build_variables(
    application: Application, source: Node, revision: str, release: Release, argocd_namespace: str | None = None
) -> Variables:
    """`revision` is the commit, the chart's version, or the artifact's digest."""
    has_namespace = not application.is_hydrated or release.has(Feature.HYDRATOR_SENDS_NAMESPACE)
    variables = {
        "ARGOCD_APP_NAME": application.instance_name(argocd_namespace),
        "ARGOCD_APP_NAMESPACE": application.node.string_at("spec", "destination", "namespace") if has_namespace else "",
        "ARGOCD_APP_REVISION": revision,
        "ARGOCD_APP_SOURCE_REPO_URL": source.string_at("repoURL"),
        "ARGOCD_APP_SOURCE_PATH": source.string_at("path"),
        "ARGOCD_APP_SOURCE_TARGET_REVISION": source.string_at("targetRevision"),
    }
    if release.has(Feature.SHORT_REVISION_VARIABLE):
        variables["ARGOCD_APP_REVISION_SHORT"] = revision[:7]
    if release.has(Feature.SHORT_8_REVISION_VARIABLE):
        variables["ARGOCD_APP_REVISION_SHORT_8"] = revision[:8]
    if release.has(Feature.PROJECT_VARIABLE):
        variables["ARGOCD_APP_PROJECT_NAME"] = application.node.string_at("spec", "project") or "default"
    return variables
