"""A key that a manifest has twice, of which Argo CD keeps the last."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import lines_beside, object_name
from preflight.analysis.helm_source import HelmSource, leaves, moved_to_source
from preflight.analysis.repeated_keys import loses_something, repeated_keys
from preflight.analysis.subject import Subject
from preflight.analysis.values_file import named
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Scalar
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import SourceType

_MOST_IN_AN_OBJECT = 20


def check(rendered: Subject) -> Iterator[Finding]:
    application = rendered.application
    if not application.parent and not application.generated_by:
        yield from _in_object(application.node, None)
    for source in rendered.sources:
        if source.helm:
            helm = HelmSource(rendered, source, source.helm)
            yield from (helm.placed(found) for item in source.objects for found in _in_object(item, helm))
        elif source.type is SourceType.DIRECTORY:
            for found in (found for item in source.objects for found in _in_object(item, None)):
                yield found if source.is_local else moved_to_source(found, source)


def _in_object(item: Mapping, helm: HelmSource | None) -> Iterator[Finding]:
    repeats = [(path, *repeat) for path, mapping in _irregular_maps(item) for repeat in repeated_keys(mapping)]
    if {"kind", "metadata"} <= {name for path, name, _, _ in repeats if not path}:
        yield from _run_together(item)
        return
    for path, name, earlier, later in repeats[:_MOST_IN_AN_OBJECT]:
        # Values that are typed into an Application are the matter of duplicate-key.
        is_values = "valuesObject" in path and not item.file.origin
        if not is_values and loses_something(earlier.value, later.value):
            first, second = earlier.key.location(), later.key.location("this one replaces the earlier one whole")
            key = named((*path, name))
            yield Finding(
                Severity.WARNING if not helm or _is_the_users_loss(helm, name, earlier, later) else Severity.NOTE,
                second,
                f"{object_name(item)} has {key} twice, and Argo CD drops what the first says",
                other_lines=lines_beside(second, [first]),
                fix="make the template print the key once" if helm else "write the key once",
                subject=f"{item.string_at('kind')} {key}",
            )


def _run_together(item: Mapping) -> Iterator[Finding]:
    """Each manifest starts where a key comes round again."""
    starts: list[Node] = []
    parts: list[dict[str, Entry]] = [{}]
    for entry in item.written:
        if (name := entry.key.string_at()) in parts[-1]:
            starts.append(entry.key)
            parts.append({})
        parts[-1][name] = entry
    for start, entries in list(zip(starts, parts, strict=False))[:_MOST_IN_AN_OBJECT]:
        lost = Mapping(item.file, item.start, item.end, entries)
        # What a loop prints again leads back to its template only once.
        places = [key.location() for key in (start, lost.key_at(start.string_at())) if key]
        at = next((place for place in places if start.string_at() in place.text), places[0])
        if loses_something(lost, item):
            yield Finding(
                Severity.WARNING,
                at._replace(label="a new manifest starts here"),
                f"With no --- between the manifests, {object_name(lost)} is silently replaced by what follows it",
                fix="put a line of  ---  above this one",
                subject=f"{lost.string_at('kind')} separator",
            )


def _irregular_maps(item: Mapping) -> Iterator[tuple[KeyPath, Mapping]]:
    """Those that were written otherwise than they are read. Every rendered object passes here, so it is kept lean."""
    pending: list[tuple[KeyPath, Node]] = [((), item)]
    seen: set[int] = set()
    for path, node in pending:
        if id(node) in seen:
            continue
        seen.add(id(node))
        if type(node) is Mapping and len(node.written) != len(node.entries):
            yield path, node
        pending += [((*path, step), child) for step, child in node.children() if type(child) is not Scalar]


def _is_the_users_loss(helm: HelmSource, name: str, earlier: Entry, later: Entry) -> bool:
    """A value that overrides what a template prints is meant to. What others' templates lose is their affair."""
    given = [node.plain() for path, node in leaves(helm.user) if path[-1] == name]
    if earlier.value.plain() in given:
        return True
    return later.value.plain() not in given and not helm.is_upstream(later.key.location().file)
