"""The `helm template` command line that the repo-server builds."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.variables import Variables, substitute
from preflight.documents.nodes import Node, is_null
from preflight.documents.scalars import go_quoted

INLINE_FILE = "<temp file with values from source.helm.values/valuesObject>"
_GENERIC_VERSION = re.compile(r"\s*v?([0-9]+(?:\.[0-9]+)+)")
# What YAML takes for a line break, or refuses, inside quotes.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


@dataclass(frozen=True)
class Parameter:
    node: Node
    flag: str
    """--set, --set-string or --set-file."""
    name: str
    value: str
    """As Helm gets it, after substitution and escaping."""


class Capabilities(NamedTuple):
    kube_version: str
    api_versions: tuple[str, ...]


def capabilities(
    application: Application, source: Node, tool: str, cluster: Capabilities, release: Release
) -> Capabilities:
    """What the source's `helm` or `kustomize` block says of the cluster, or else the cluster itself.

    The hydrator says nothing of the cluster.
    """
    version, apis = ("", ()) if application.is_hydrated else cluster
    if not release.has(Feature.KUBE_VERSION_HAS_PATCH):
        # These controllers send no patch number, which their Helm reads as 0.
        version = re.sub(r"^(v?\d+\.\d+)\..*", r"\1.0", version)
    if release.has(Feature.SOURCE_SETS_CAPABILITIES):
        version = source.string_at(tool, "kubeVersion") or version
        apis = tuple(item.string_at() for item in source.items_at(tool, "apiVersions")) or apis
    if not version or not release.has(Feature.PARSES_KUBE_VERSION):
        return Capabilities(version.replace("+", ""), apis)
    if not (generic := _GENERIC_VERSION.match(version)):
        message = f"could not parse kubernetes version {version}: could not parse {go_quoted(version)} as version"
        raise Failed(Cause.KUBE_VERSION, message, field(source, tool, "kubeVersion"))
    return Capabilities(generic[1], apis)


def release_name(application: Application, source: Node) -> str:
    return source.string_at("helm", "releaseName") or application.name


def release_namespace(application: Application, source: Node, release: Release) -> str:
    own = source.string_at("helm", "namespace") if release.has(Feature.SOURCE_SETS_CAPABILITIES) else ""
    if application.is_hydrated and not release.has(Feature.HYDRATOR_SENDS_NAMESPACE):
        return own
    return own or application.node.string_at("spec", "destination", "namespace")


def check_helm_version(source: Node, release: Release) -> None:
    version, takes_v4 = source.string_at("helm", "version"), release.has(Feature.HELM_VERSION_V4)
    if version not in ("", "v3") and not (version == "v4" and takes_v4):
        message = f"helm {'' if takes_v4 else 'chart '}version '{version}' is not supported"
        raise Failed(Cause.HELM_VERSION, message, field(source, "helm", "version"))


def set_parameters(source: Node, variables: Variables, release: Release) -> list[Parameter]:
    """Of two with one name and flag, the last stays."""
    kept: dict[tuple[str, str], Parameter] = {}
    for node in source.items_at("helm", "parameters"):
        flag, name = "--set-string" if node.is_true("forceString") else "--set", node.string_at("name")
        value = escape_commas(substitute(node.string_at("value"), variables), release)
        kept[flag, name] = Parameter(node, flag, name, value)
    return sorted(kept.values(), key=lambda parameter: parameter.flag)


def escape_commas(value: str, release: Release) -> str:
    if value.startswith("{") and value.endswith("}") and release.has(Feature.KEEPS_COMMAS_OF_LISTS):
        return value
    if release.has(Feature.ESCAPES_EVERY_COMMA):
        return re.sub(r"(?<!\\),", r"\\,", value)
    return re.sub(r"([^\\]),", r"\1\\,", value)


def inline_values(source: Node) -> bytes:
    """The file that Argo CD writes. `valuesObject` replaces `values`, even when it is empty."""
    values = source.get("helm", "valuesObject")
    if values is None or is_null(values):
        return source.string_at("helm", "values").encode(errors="replace")
    return as_yaml(values.plain())


def as_yaml(value: object) -> bytes:
    """JSON that a YAML parser reads as the same value."""
    text = json.dumps(value, ensure_ascii=False, indent=1)
    return _UNPRINTABLE.sub(lambda character: f"\\u{ord(character[0]):04x}", text).encode()


def template_arguments(
    source: Node,
    name: str,
    namespace: str,
    cluster: Capabilities,
    parameters: Sequence[Parameter],
    value_files: Sequence[str],
    release: Release,
) -> list[str]:
    """Each value follows its flag, so none can be taken for an option."""
    arguments = ["template", ".", "--name-template", name]
    arguments += ["--namespace", namespace] if namespace else []
    arguments += ["--kube-version", cluster.kube_version] if cluster.kube_version else []
    arguments += [word for parameter in parameters for word in (parameter.flag, f"{parameter.name}={parameter.value}")]
    arguments += [word for path in value_files for word in ("--values", path)]
    arguments += [word for version in cluster.api_versions for word in ("--api-versions", version)]
    arguments += [] if source.is_true("helm", "skipCrds") else ["--include-crds"]
    if release.has(Feature.HELM_SKIP_FLAGS):
        arguments += ["--skip-schema-validation"] if source.is_true("helm", "skipSchemaValidation") else []
        arguments += ["--skip-tests"] if source.is_true("helm", "skipTests") else []
    return arguments
