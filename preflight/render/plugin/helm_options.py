"""The `helm` block that does what a plugin's HELM_ARGS and HELM_VALUES do in argocd-vault-plugin's manual."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from preflight.documents import nodes
from preflight.documents.nodes import Entry, Node, Scalar, node_from
from preflight.model.errors import GapReason, Unchecked
from preflight.model.files import SourceFile

_FOR_THE_VAULT = ("AVP_", "VAULT_", "AWS_", "AZURE_", "GOOGLE_", "SOPS_")
_SWITCHES = {"--include-crds": None, "--skip-tests": "skipTests", "--skip-schema-validation": "skipSchemaValidation"}
_TEXTS = {"--name-template": "releaseName", "-n": "namespace", "--namespace": "namespace"}
_ASSIGNMENT = re.compile(r"(?:\\.|\{[^}]*\}|[^,])+")


def as_helm_source(spec: Node, variables: Mapping[str, str]) -> Node:
    """Raises Unchecked for any other setting, since it may change the values."""
    plugin = spec.entries_at()["plugin"]
    if parameters := plugin.value.items_at("parameters"):
        raise _unknown(f"the parameter {parameters[0].string_at('name')}")
    options: dict[str, Entry] = {}
    for entry in plugin.value.items_at("env"):
        name, written = entry.string_at("name"), entry.get("value") or entry
        text, at = variables.get(f"ARGOCD_ENV_{name}", ""), _not_editable(written)
        if name.upper() == "HELM_VALUES":
            options["values"] = Entry(at, written if text == written.string_at() else node_from(text, at))
        elif name.upper() == "HELM_ARGS":
            options |= {key: Entry(at, node_from(value, at)) for key, value in _options(text).items()}
        elif not name.startswith(_FOR_THE_VAULT):
            raise _unknown(f"the variable {name}")
    entries = {name: entry for name, entry in spec.entries_at().items() if name != "plugin"}
    helm = nodes.Mapping(plugin.value.file, plugin.value.start, plugin.value.end, options)
    return nodes.Mapping(spec.file, spec.start, spec.end, entries | {"helm": Entry(plugin.key, helm)})


def _options(arguments: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for flag, value in _flags(arguments):
        # Argo CD substitutes variables in a helm block, and they have been substituted once already.
        literal = value.replace("$", "$$")
        if flag in _SWITCHES:
            options |= {key: True} if (key := _SWITCHES[flag]) else {}
        elif flag in _TEXTS:
            options[_TEXTS[flag]] = value
        elif flag in ("-f", "--values") and not value.startswith("/"):
            options.setdefault("valueFiles", []).extend(literal.split(","))
        elif flag in ("--set", "--set-string") and all("=" in one for one in _ASSIGNMENT.findall(literal)):
            for name, _, text in (one.partition("=") for one in _ASSIGNMENT.findall(literal)):
                parameter = {"name": name, "value": text, "forceString": flag == "--set-string"}
                options.setdefault("parameters", []).append(parameter)
        else:
            raise _unknown(f"this {flag} in HELM_ARGS" if flag.startswith("-") else "a bare word in HELM_ARGS")
    return options


def _flags(arguments: str) -> Iterator[tuple[str, str]]:
    """The shell splits an unquoted variable at white space, and takes no notice of quotes in it."""
    words = iter(arguments.split())
    for word in words:
        flag, has_value, value = word.partition("=")
        if flag in _SWITCHES and has_value:
            raise _unknown(f"this {flag} in HELM_ARGS")
        yield flag, value if has_value or flag in _SWITCHES else next(words, "")


def _not_editable(written: Node) -> Node:
    """Shown at the variable's line. An edit of one option would replace the whole variable."""
    at = written.location()
    return Scalar(SourceFile(at.path, b"", origin=lambda _: at), 0, 0, None, "")


def _unknown(what: str) -> Unchecked:
    message = f"the plugin renders as helm, but what it does with {what} is not known; run it with --plugin"
    return Unchecked(message, GapReason.PLUGIN)
