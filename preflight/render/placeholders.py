"""Tells a committed Application from a template that Terraform, Ansible, envsubst or a person fills in first."""

from __future__ import annotations

import re

from preflight.argocd.application import Application
from preflight.documents.nodes import Mapping, Node
from preflight.render.roots import is_application_set

_OF_OTHER_TOOLS = r"\$\{(?!ARGOCD_)|\$\(?(?!ARGOCD_)[A-Z][A-Z_]{2}|\{%|<%|#@"
_IN_A_FIELD = rf"{_OF_OTHER_TOOLS}|<[\w -]+>|\[\[|__[A-Z_]+__"


def is_template_text(node: Mapping) -> bool:
    """For a file that is not YAML. `{{ }}` is an ApplicationSet's own syntax, so there it only lacks its quotes."""
    braces = r"\{\{.*\.(Values|Release)\b" if is_application_set(node) else r"\{\{"
    return re.search(f"{_OF_OTHER_TOOLS}|{braces}", node.file.text) is not None


def placeholder_in(node: Mapping) -> Node | None:
    """The first field that says what or where to deploy, and still has to be filled in."""
    is_set, template = is_application_set(node), as_application(node)
    fields = [holder.get("metadata", name) for holder in (node, template.node) for name in ("name", "namespace")]
    fields += [source.get(name) for source in template.sources for name in ("repoURL", "path", "targetRevision")]
    pattern = _IN_A_FIELD if is_set else _IN_A_FIELD + r"|\{\{"
    return next((field for field in fields if field and re.search(pattern, field.string_at())), None)


def as_application(node: Mapping) -> Application:
    """An Application, or the template of an ApplicationSet."""
    template = node.get("spec", "template")
    return Application(template if is_application_set(node) and isinstance(template, Mapping) else node)
