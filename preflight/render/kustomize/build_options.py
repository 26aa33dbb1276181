"""Argo CD's `kustomize.buildOptions`, as they are given or as the repository shows them."""

from __future__ import annotations

import re

from preflight.argocd.repo_server import kustomize_command
from preflight.argocd.repo_server.kustomize_command import BuildOptions
from preflight.discover.search import stated_build_options
from preflight.files.tree import Tree
from preflight.render.job import Job

_ARGOCD_CM = (rb"(?m)^kind: *\W?ConfigMap\b", rb"(?m)^ {1,4}name: *\W?argocd-cm\W*$")
_CHART_VALUES = (rb"(?m)^ *configs:\s*$", rb"(?m)^ +cm:\s*$", rb"argo-?cd")


def build_options(job: Job, *, needs_helm: bool) -> BuildOptions:
    given, tree = job.environment.kustomize_options, job.repositories.tree
    if not given and (stated := job.once((tree, "build options"), lambda: stated_build_options(tree))):
        given = (stated[0].strip(),)
        job.depends_on(tree, stated[1])
        job.tools.notices[f"took the Kustomize options {given[0]} from {tree.shown(stated[1])}"] = None
    elif not given and needs_helm and (path := job.once((tree, "no build options"), lambda: _settings_without(tree))):
        job.depends_on(tree, path)
        job.tools.notices[f"{tree.shown(path)} configures Argo CD, and gives Kustomize no options"] = None
        return BuildOptions([], is_stated=True)
    return kustomize_command.build_options(given)


def _settings_without(tree: Tree) -> str | None:
    """The file that configures Argo CD, unless some other file may turn Helm on in a way that is not read here."""
    manifests = (path for path in tree.files if path.endswith((".yaml", ".yml")) and "/templates/" not in f"/{path}")
    found = next((path for path in manifests if tree.glance(path, _configures_argocd)), None)
    others = (path for path in tree.files if not path.endswith((".md", ".json")))
    return found if found and not any(tree.glance(path, _may_enable_helm) for path in others) else None


def _configures_argocd(data: bytes) -> bool:
    documents = re.split(rb"(?m)^---", data) if b"argo" in data else ()
    return any(
        all(re.search(sign, one) for sign in signs) for one in documents for signs in (_ARGOCD_CM, _CHART_VALUES)
    )


def _may_enable_helm(data: bytes) -> bool:
    return b"enable-helm" in data and re.search(rb"(?i)build_?options|ConfigManagementPlugin|cmp", data) is not None
