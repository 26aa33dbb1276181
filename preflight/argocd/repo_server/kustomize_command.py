"""The `kustomize edit` commands by which the repo-server applies a source's options."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.variables import Variables, substitute
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted

_HARMLESS = re.compile(r"--(enable-helm|load[-_]restrictor|reorder|helm-kube-version|helm-api-versions)(=.*)?")


class BuildOptions(NamedTuple):
    """`kustomize.buildOptions`. They may come from the repository, so those that run or write anything are left out."""

    passed: list[str]
    is_stated: bool

    @property
    def enables_helm(self) -> bool:
        return any(option in ("--enable-helm", "--enable-helm=true") for option in self.passed)


def build_options(given: Iterable[str]) -> BuildOptions:
    words = " ".join(given).split()
    passed = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if _HARMLESS.fullmatch(word):
            passed.append(word if "=" in word or word == "--enable-helm" else f"{word}={following}")
    return BuildOptions(passed, bool(words))


def edits(options: Node, variables: Variables, release: Release) -> Iterator[list[str]]:
    """All but `patches` and `components`. `--` keeps a value from being taken for an option."""
    for name in ("namePrefix", "nameSuffix"):
        if value := options.string_at(name):
            yield ["edit", "set", name.lower(), "--", value]
    if images := options.items_at("images"):
        yield ["edit", "set", "image", "--", *(substitute(image.string_at(), variables) for image in images)]
    if replicas := options.items_at("replicas"):
        yield ["edit", "set", "replicas", "--", *map(_replica_count, replicas)]
    if labels := _pairs(options, "commonLabels", variables):
        flags = {
            "--force": options.is_true("forceCommonLabels"),
            "--without-selector": options.is_true("labelWithoutSelector")
            and release.has(Feature.LABEL_WITHOUT_SELECTOR),
            "--include-templates": options.is_true("labelIncludeTemplates")
            and release.has(Feature.LABEL_INCLUDE_TEMPLATES),
        }
        yield ["edit", "add", "label", *(flag for flag, is_set in flags.items() if is_set), "--", *labels]
    substitutes = options.is_true("commonAnnotationsEnvsubst")
    if annotations := _pairs(options, "commonAnnotations", variables if substitutes else None):
        yield [
            "edit",
            "add",
            "annotation",
            *["--force"] * options.is_true("forceCommonAnnotations"),
            "--",
            *annotations,
        ]
    if namespace := options.string_at("namespace"):
        yield ["edit", "set", "namespace", "--", namespace]


def _pairs(options: Node, name: str, variables: Variables | None) -> list[str]:
    values = {key: entry.value.string_at() for key, entry in options.entries_at(name).items()}
    return [f"{key}:{value if variables is None else substitute(value, variables)}" for key, value in values.items()]


def _replica_count(replica: Node) -> str:
    node = field(replica, "count")
    count = str(node.plain())
    if not re.fullmatch(r"[+-]?[0-9]{1,18}", count):
        raise Failed(Cause.REPLICA_COUNT, f"expected integer value for count. Received: {go_quoted(count)}", node)
    return f"{replica.string_at('name')}={int(count)}"
