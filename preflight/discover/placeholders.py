"""Tells a committed Application from a template that Terraform, Ansible, envsubst or a person fills in first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from preflight.argocd.application import UNKNOWN, Application
from preflight.discover.roots import is_application_set
from preflight.documents.nodes import Mapping, Node
from preflight.files.paths import joined
from preflight.model.files import Location

_OF_OTHER_TOOLS = r"\$\{(?!ARGOCD_)|\$\(?(?!ARGOCD_)[A-Z][A-Z_]{2}|\{%|<%"
_BLANK = re.compile(rf"{UNKNOWN}|\{{\{{.*?\}}\}}|\$\{{.*?\}}")
_IN_A_FIELD = rf"{_OF_OTHER_TOOLS}|<[\w -]+>|\[\[|__[A-Z_]+__"


def is_template_text(node: Mapping, fault: Location) -> bool:
    """For a file that is not YAML. `{{ }}` is an ApplicationSet's own syntax, so there it only lacks its quotes."""
    is_own_syntax = is_application_set(node) and not re.search(r"\{\{.*\.(Values|Release)\b", node.file.text)
    pattern = _OF_OTHER_TOOLS if is_own_syntax else _OF_OTHER_TOOLS + r"|\{\{"
    lines = (fault.file.line_text(line).partition("#")[0] for line in range(max(1, fault.line - 1), fault.line + 2))
    return any(re.search(pattern, line) for line in lines)


def placeholder_in(node: Mapping) -> Node | None:
    """The first field that says what or where to deploy, and still has to be filled in."""
    is_set, template = is_application_set(node), as_application(node)
    fields = [holder.get("metadata", name) for holder in (node, template.node) for name in ("name", "namespace")]
    fields += [source.get(name) for source in template.sources for name in ("repoURL", "path", "targetRevision")]
    pattern = _IN_A_FIELD if is_set else _IN_A_FIELD + r"|\{\{"
    return next((field for field in fields if field and re.search(pattern, field.string_at())), None)


def named_folders(applications: Iterable[Application], folders: Collection[str]) -> set[str]:
    """Those of `folders` that the Applications' paths mean, or may mean once they are filled in."""
    sources = (source for application in applications for source in application.sources)
    return folders_meant((source.string_at("path") for source in sources), folders)


def folders_meant(written: Iterable[str], folders: Collection[str]) -> set[str]:
    paths = {joined("", path) for path in written if path}
    patterns = [_BLANK.sub("*", path) for path in paths if _BLANK.search(path)]
    return {folder for folder in folders if folder in paths or any(fnmatchcase(folder, one) for one in patterns)}


def as_application(node: Mapping) -> Application:
    """An Application, or the template of an ApplicationSet."""
    template = node.get("spec", "template")
    return Application(template if is_application_set(node) and isinstance(template, Mapping) else node)
