"""Advice and edits that the findings on kustomizations share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from preflight.analysis.kustomize.kustomizations import Kustomization
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.argocd.repo_server.kustomize_references import text_of
from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Edit
from preflight.model.words import closest


class Meant(NamedTuple):
    name: str
    advice: str
    is_sure: bool = False


def meant_name(owner: Kustomization, kustomize: KustomizeSource, name: str, names: Sequence[str]) -> Meant | None:
    """Which of the objects that the build holds at that point `name` is meant for."""
    bare = name
    for fields in (kustomize.options, *(one.node for one in kustomize.own if one.reaches(owner))):
        bare = bare.removeprefix(text_of(fields, "namePrefix")).removesuffix(text_of(fields, "nameSuffix"))
        if bare != name and bare in names:
            return Meant(bare, f"write  name: {bare}  since namePrefix and nameSuffix are added later", is_sure=True)
    others = [*dict.fromkeys(other for other in names if other != name)]
    if near := closest(name, others, 0.8):
        return Meant(near, f"did you mean  name: {near}")
    if len(others) == 1:
        return Meant(others[0], f"write  name: {others[0]}  which is the only one of its kind, or remove this")
    return None


def replaced(node: Node, text: str) -> tuple[Edit, ...]:
    return (Edit(node.file, node.start, node.end, text),)


def rewritten(node: Node, text: str) -> tuple[Edit, ...]:
    """Other text for a string, in the same quotes. Nothing if it is not written as it is read."""
    written = node.file.text[node.start : node.end]
    is_literal = isinstance(node, Scalar) and written.strip("\"'") == node.text
    return replaced(node, written.replace(node.string_at(), text)) if is_literal else ()


def without_lines(first: Node, last: Node) -> tuple[Edit, ...]:
    """Removes the lines from one node to another, if they hold nothing else."""
    file = first.file
    start, end = file.line_span(first.line)[0], file.line_span(file.line_of(max(last.start, last.end - 1)))[1]
    before, after = file.text[start : first.start], file.text[last.end : end]
    is_alone = before.strip() in ("", "-" if first is last else "") and not after.strip() and last.start >= first.start
    return (Edit(file, start, end, ""),) if is_alone else ()
