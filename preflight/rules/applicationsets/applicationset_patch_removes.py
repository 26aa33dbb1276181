"""A `templatePatch` that takes away what the template sets."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion


def check(expansion: Expansion) -> Iterator[Finding]:
    yield from _replaced_lists(expansion)
    for path, (written, emptied) in expansion.observations.emptied.items():
        yield Finding(
            Severity.WARNING,
            emptied.location(),
            f"This key is left with nothing under it, so the patch deletes the template's {dotted(path)}",
            related=(written.location("this is lost"),),
            fix="move the key inside the condition",
            subject=f"{expansion.name} {dotted(path)}",
        )


def _replaced_lists(expansion: Expansion) -> Iterator[Finding]:
    """A list that only some Applications lose is a default, and one that all of them lose is a mistake."""
    for path, replacements in expansion.observations.replaced_lists.items():
        if len(replacements) == len(expansion.observations.parameters):
            written, replacing = replacements[0]
            yield Finding(
                Severity.WARNING,
                replacing.location(),
                f"The patch replaces the template's {dotted(path)} in every Application: lists are not merged",
                related=(written.location("this list is lost"),),
                fix="repeat the template's entries in the patch, or remove them",
                subject=f"{expansion.name} {dotted(path)}",
            )
