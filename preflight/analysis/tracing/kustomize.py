"""Finds the manifest, patch or field of a kustomization behind a field that Kustomize printed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from preflight.analysis.kustomize.kustomizations import Kustomization, kustomization_in
from preflight.analysis.tracing.clues import Clue, Written, changed, clues_to, likeness, with_changes, written_in
from preflight.analysis.tracing.field import Body, Effect, Field, value_at
from preflight.analysis.tracing.sources import Lead, SourceTracer, Touched, nearest_key
from preflight.argocd.repo_server.helm_command import as_yaml
from preflight.argocd.repo_server.kustomize_references import Role, is_remote, patch_files
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.documents.stream import unwrapped
from preflight.model.files import SourceFile

_SAY_WHERE = {"apiVersion", "kind", "resources", "bases", "components", "replacements", "configurations", "crds"}
_IDENTITY = {("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace")}


class _Sheet(NamedTuple):
    """A document that takes part in the build."""

    root: Node
    role: str
    """One of `options`, `kustomization`, `patch`, `resource` and `data`."""


class KustomizeTracer(SourceTracer):
    def leads(self, field: Field) -> list[Lead]:
        homes = self._homes(field.body)
        if not field.path and not homes:
            field = field._replace(path=("metadata", "name"))
        clues = self._behind(field, homes) if field.path else []
        leads = [self._lead(clue) for clue in clues]
        if homes:
            leads.append(_in_manifest(field, homes[0], clues))
        own = [lead for lead in leads if self.source.is_local or lead.declared_at]
        return [*(own[:1] or [self._way_in()]), *leads]

    def touched_lead(self, field: Field, touched: Touched) -> Lead | None:
        clues = [
            changed(written)
            for sheet in self._sheets
            if sheet.role in ("options", "kustomization")
            for written in _settings(sheet)
            if isinstance(written.node, Scalar) and "\n" not in written.node.text and touched(written.node.location())
        ]
        clue = self.first_with(field, clues, Effect.CHANGED, Effect.GONE)
        return self._lead(clue) if clue else None

    def render_with(self, clues: frozenset[Clue]) -> list[Body] | None:
        by_root = defaultdict[Node, list[Clue]](list)
        for clue in clues:
            by_root[clue.written.root].append(clue)
        spec = with_changes(self.source.spec.plain(), by_root.pop(self.source.spec, []))
        edits = {}
        for root, own in by_root.items():
            if isinstance(root, Scalar):
                edits[root.file.path] = root.file.with_text(with_changes(root.value, own)).data
            else:
                roots = dict.fromkeys(sheet.root for sheet in self._sheets if sheet.root.file is root.file)
                documents = (with_changes(one.plain(), by_root.get(one, ())) for one in roots)
                edits[root.file.path] = b"\n---\n".join(map(as_yaml, documents)).join([b"---\n", b"\n"])
        return self.render(spec, edits)

    @cached_property
    def _family(self) -> list[Kustomization]:
        top = kustomization_in(self.source.tree, self.source.folder) if self.source.tree else None
        return top.family() if top else []

    @cached_property
    def _sheets(self) -> list[_Sheet]:
        """Those that have the last word come first."""
        sheets = [_Sheet(self.source.spec, "options")]
        for member in self._family:
            sheets.append(_Sheet(member.node, "kustomization"))
            patches = {reference.node for reference in patch_files(member.node)}
            for listed in reversed(member.files):
                if listed.reference.role is Role.BASE:
                    sheets += [_Sheet(document, "resource") for document in listed.documents]
                elif listed.reference.role is Role.PLUGIN or listed.reference.node in patches:
                    sheets += [_Sheet(document, "patch") for document in listed.documents]
                else:
                    sheets.append(_Sheet(_as_text(listed.file), "data"))
        return sheets

    def _homes(self, body: Body) -> list[Node]:
        """The manifests that may be this object, the likeliest first. Its name may have gained a prefix or a suffix."""
        name, namespace = (value_at(body, ("metadata", key)) for key in ("name", "namespace"))
        items = (item for sheet in self._sheets if sheet.role == "resource" for item in unwrapped(sheet.root))
        of_kind = (item for item in items if item.string_at("kind") == body.get("kind"))
        found = [item for item in of_kind if item.string_at("metadata", "name") in str(name)]

        def unlikeness(item: Node) -> tuple[int, bool]:
            return -len(item.string_at("metadata", "name")), item.string_at("metadata", "namespace") != namespace

        return sorted(found, key=unlikeness)

    def _behind(self, field: Field, homes: list[Node]) -> list[Clue]:
        # `replacements` and `vars` copy from any object.
        copies = any(member.node.get(name) for member in self._family for name in ("replacements", "vars"))
        is_home = {sheet.root: any(item in homes for item in unwrapped(sheet.root)) for sheet in self._sheets}
        sheets = [sheet for sheet in self._sheets if sheet.role != "resource" or copies or is_home[sheet.root]]
        elsewhere = {sheet.root for sheet in sheets if sheet.role == "resource" and not is_home[sheet.root]}
        order = {sheet.root: at for at, sheet in reversed([*enumerate(sheets)])}

        def fits(clue: Clue) -> bool:
            root, path, _ = clue.written
            return root not in elsewhere and (not root.get("metadata") or likeness(path, field.path) > 0)

        clues = clues_to(field, (written for sheet in sheets for written in _settings(sheet)))
        clues.sort(key=lambda clue: (not fits(clue), not clue.is_whole, order[clue.written.root]))
        alone = clues[0].written if len(clues) == 1 else None
        if alone and alone.root in homes[:1] and alone.path == field.path:
            return clues
        return sorted(self.feeding(field, clues, fits), key=lambda clue: (not clue.is_whole, order[clue.written.root]))

    def _lead(self, clue: Clue) -> Lead:
        if clue.written.root is self.source.spec:
            return self.declared_lead(clue, clue.written.path, "set here")
        return Lead(clue.location("set here"))

    def _way_in(self) -> Lead:
        """For an object that no manifest of the user's holds: the one entry that can have brought it in."""
        entries = [one.node for member in self._family for one in member.references if is_remote(one.target)]
        entries += [chart for member in self._family for chart in member.node.items_at("helmCharts")]
        if not self.source.is_local or not self._family:
            return self.source_lead()
        return Lead((entries[0] if len(entries) == 1 else self._family[0].node).location("brought in here"))


def _settings(sheet: _Sheet) -> Iterator[Written]:
    """Less what only says which objects are meant: changing that changes a field too, and does not feed it."""
    for written in written_in(sheet.root):
        path = written.path[1:] if sheet.role == "options" else written.path
        if sheet.role == "options" and (written.path[:1] != ("kustomize",) or not path):
            continue
        if sheet.role in ("options", "kustomization"):
            is_name = path[0] in ("images", "replicas") and path[-1] == "name"
            if path[0] in _SAY_WHERE or is_name or "target" in path or path[-1] == "path":
                continue
        if sheet.role != "patch" or path not in _IDENTITY:
            yield written


def _in_manifest(field: Field, home: Node, clues: list[Clue]) -> Lead:
    path = field.path or ("kind",)
    key = nearest_key(home, path)
    is_replaced = clues and home.get(*path) and not isinstance(home.get(*path), Mapping) and clues[0].is_whole
    return Lead(key.location("overrides this" if is_replaced else "the object is written here"), feeds=not clues)


def _as_text(file: SourceFile) -> Scalar:
    return Scalar(file, 0, len(file.text), file.text, file.text)
