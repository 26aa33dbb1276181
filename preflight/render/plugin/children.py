"""An Application that a plugin's source makes, and whose own placeholders that plugin would have filled in."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.argocd.failures import Stage
from preflight.argocd.plugins import PLACEHOLDER
from preflight.documents.nodes import Node
from preflight.model.errors import Gap, GapReason, Unchecked
from preflight.render.job import Draft
from preflight.snapshot.applications import Request


def inherit_placeholders(request: Request, source: Draft) -> None:
    """Raises Unchecked if a placeholder says what or where to deploy."""
    if not (request.parent and request.parent.has_placeholders):
        return
    fields = [request.application.node.get("spec", name) for name in ("project", "destination")]
    fields += [source.spec.get(name) for name in ("repoURL", "path", "chart", "targetRevision")]
    if blank := _first_blank(filter(None, fields)):
        raise Unchecked(_filled_in_later(blank), GapReason.PLACEHOLDER)
    source.has_placeholders = _first_blank([source.spec]) is not None


def excuse_failure(request: Request, source: Draft) -> None:
    """The tool would have been given the real value, and may only have failed on the placeholder."""
    is_child = request.parent and request.parent.has_placeholders
    may_be_the_cause = source.failure and source.failure.stage in (Stage.VALUE_FILE, Stage.TOOL)
    if is_child and may_be_the_cause and (blank := _first_blank([source.spec])):
        source.failure, source.gap = None, Gap(GapReason.PLACEHOLDER, _filled_in_later(blank))


def _first_blank(fields: Iterable[Node]) -> Node | None:
    """Argo CD's own variables are substituted in the child."""
    texts = ((node, node.string_at().replace("${ARGOCD_APP_", "")) for field in fields for _, node in field.walk())
    return next((node for node, text in texts if PLACEHOLDER.search(text)), None)


def _filled_in_later(blank: Node) -> str:
    at = blank.location()
    return f"{at.path}:{at.line} holds a placeholder, which the plugin of the parent Application fills in"
