"""Narrows a repository's Applications to those that concern the folder which the user named."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.argocd.application import Application
from preflight.documents.nodes import Node
from preflight.files.tree import Tree
from preflight.render.estate import Estate


def keep_in_scope(estate: Estate, tree: Tree) -> None:
    """Those stay that are written in the folder, that such a one makes, or that read from it."""
    folder = tree.root / tree.scope

    def is_here(node: Node) -> bool:
        return (local := node.location().file.local) is not None and local.is_relative_to(folder)

    def starts_here(application: Application | None) -> bool:
        while application and not is_here(application.generated_by or application.node):
            application = application.parent
        return application is not None

    def reads_here(inputs: Iterable[str]) -> bool:
        return any(
            (tree.root / path).is_relative_to(folder) or folder.is_relative_to(tree.root / path) for path in inputs
        )

    estate.applications = [one for one in estate.applications if starts_here(one.application) or reads_here(one.inputs)]
    estate.application_sets = [
        one for one in estate.application_sets if is_here(one.node) or starts_here(one.parent) or reads_here(one.inputs)
    ]
    if not estate.applications and not estate.application_sets:
        estate.notices = []
