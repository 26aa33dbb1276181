"""Names the line that caused a change, or none where that is not sure.

The suspects are the edits among the inputs of a render. A lone one is the cause. Among several, a position or a telling
value decides, or else a render with an edit undone. An edit of the Application is followed to what made it.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cache

from preflight.compare.objects import ABSENT, Change, canonical
from preflight.diff import evidence
from preflight.diff.folding import is_digest
from preflight.diff.pairs import Pair, by_key
from preflight.diff.suspects import ChangedFiles, Piece, Suspect, field_suspects, without_fields
from preflight.diff.symptoms import Symptom, whole_object, words_of
from preflight.documents import nodes
from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Location
from preflight.model.keys import AppKey, ObjectKey
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication, SourceType
from preflight.snapshot.resources import Resource
from preflight.snapshot.snapshot import Prober, Snapshot

_RENDERED_FROM = (
    ("spec", "source"),
    ("spec", "sources"),
    ("spec", "sourceHydrator"),
    ("spec", "destination", "namespace"),
    ("spec", "project"),
)
_FEW = 3
"""So few suspects are put on trial even where their text seems to decide."""
_LEAST_TRIALS = 8
_RENDERS_FOR_A_TRIAL = 8


class Causes:
    def __init__(
        self, before: Snapshot, after: Snapshot, pairs: Iterable[Pair], files: ChangedFiles, prober: Prober
    ) -> None:
        self._snapshots, self._files, self._prober = (before, after), files, prober
        self._pairs: Mapping[AppKey, Pair] = {it.key: pair for pair in pairs for it in (pair.before, pair.after) if it}
        self._trials_left = max(
            _LEAST_TRIALS, (len(before.applications) + len(after.applications)) // _RENDERS_FOR_A_TRIAL
        )
        self._verdicts: dict[Hashable, Hashable] = {}
        self.suspects = cache(self._suspects)
        self._trial = cache(self._render_without)

    def of(self, pair: Pair, symptom: Symptom) -> Piece | None:
        """The changed line behind a change of one of the Application's objects."""
        if not (pair.before and pair.after):
            return self.of_application(pair)
        suspects = self.suspects(pair)
        if _is_plain_helm(pair.after) and not (symptom.lines or _may_hold_remarks(symptom)):
            suspects = [suspect for suspect in suspects if not suspect.is_remark]
        if (len(suspects) > 1 or symptom.is_whole_object) and (written := self._written(pair, symptom)):
            return written
        guilty = suspects[0] if len(suspects) == 1 else self._choice(pair, suspects, symptom)
        piece = guilty and evidence.piece_of(guilty, symptom)
        return self._declared(pair, piece.origin) if piece and isinstance(piece.origin, Symptom) else piece

    def of_application(self, pair: Pair) -> Piece | None:
        """The line that adds or removes an Application."""
        application, is_new = pair.either.application, pair.after is not None
        if application.generated_by and (origin := application.parameters_from) and (piece := self._at(origin, is_new)):
            return piece
        node = application.generated_by or application.node
        body = node.plain()
        return self._of_manifest(
            pair, node, node, whole_object(_key_of(node), *((None, body) if is_new else (body, None)))
        )

    def _suspects(self, pair: Pair) -> list[Suspect]:
        before, after = pair.before, pair.after
        if not (before and after):
            return []
        old, new = before.application.node, after.application.node
        found = self._files.suspects(self._files.read_by(before, after))
        found += field_suspects(_key_of(new), old, new, _RENDERED_FROM)
        return found + [Suspect("the config")] * (before.environment.facts != after.environment.facts)

    def _written(self, pair: Pair, symptom: Symptom) -> Piece | None:
        """The changed line on which the field itself is written."""
        is_new = _is_on_new_side(symptom)
        rendered, resource = (
            (pair.after, pair.new.get(symptom.key)) if is_new else (pair.before, pair.old.get(symptom.key))
        )
        if not (rendered and resource):
            return None
        source = rendered.sources[resource.source]
        if source.type is SourceType.DIRECTORY:
            return self._in_node(rendered.node_of(resource), symptom)
        if not source.is_local or (source.helm and not symptom.is_whole_object):
            return None
        # Here a position is only a good guess. It counts if the line holds the value, or the file is new or gone.
        piece = self._in_node(rendered.node_of(resource), symptom)
        if not piece or not isinstance(piece.origin, Location):
            return None
        if source.helm:
            file = self._files.file(self._files.path_of(piece.origin.file) or "")
            return None if file.old and file.new else piece
        # A patch may set what its base sets too.
        if len(evidence.alike(self.suspects(pair), symptom)) > 1 and not symptom.is_whole_object:
            return None
        words = symptom.words()[is_new]
        is_scalar = not isinstance(symptom.change.after if is_new else symptom.change.before, dict | list)
        return piece if not is_scalar or (words and words <= words_of([piece.text])) else None

    def _in_node(self, root: Node, symptom: Symptom) -> Piece | None:
        is_new = _is_on_new_side(symptom)
        path = symptom.change.new_at if is_new else symptom.change.old_at
        if (node := root.get(*path)) is None or symptom.change.change is Change.MOVED:
            return None
        if symptom.lines and isinstance(node, Scalar):
            span = symptom.lines.new if is_new else symptom.lines.old
            is_literal = node.style == "|" and not node.file.origin
            return self._line(node.file.at(node.line + 1 + span.start) if is_literal else node.location(), is_new)
        key = root.key_at(*path) if path and not isinstance(node, Scalar) else None
        return (key and self._line(key.location(), is_new)) or self._at(node, is_new)

    def _at(self, node: Node, is_new: bool) -> Piece | None:
        """The first changed line of a node. An inserted item may look, to a diff, as if it began a few lines later."""
        if node.file.origin:
            return self._line(node.location(), is_new)
        last = max(
            inner.file.line_of(max(inner.start, inner.end - 1)) if isinstance(inner, Scalar) else inner.line
            for _, inner in node.walk()
        )
        return next(filter(None, (self._line(node.file.at(line), is_new) for line in range(node.line, last + 1))), None)

    def _line(self, at: Location, is_new: bool) -> Piece | None:
        return Piece(is_new, at.text, at) if self._files.touches(at, is_new=is_new) else None

    def _choice(self, pair: Pair, suspects: list[Suspect], symptom: Symptom) -> Suspect | None:
        values = (canonical(symptom.texts(is_new=side)).replace(pair.key.name, "") for side in (False, True))
        group = (frozenset(it.signature for it in suspects), pair.anonymous(symptom.key, symptom.change.path), *values)
        if group not in self._verdicts:
            guilty = evidence.only_match(suspects, symptom) if len(suspects) > _FEW or not self._trials_left else None
            guilty = guilty or self._on_trial(pair, suspects, symptom)
            self._verdicts[group] = guilty.signature if guilty else None
        return next((suspect for suspect in suspects if suspect.signature == self._verdicts[group]), None)

    def _on_trial(self, pair: Pair, suspects: list[Suspect], symptom: Symptom) -> Suspect | None:
        """An edit is a cause if the change goes without it, or stays with it alone."""
        base = pair.old[symptom.key].body if symptom.key in pair.old else None

        def persists(undone: list[Suspect], must_differ: bool = True) -> bool | None:
            objects = self._trial(pair, frozenset(undone)) if all(it.can_be_undone for it in undone) else None
            # Where nothing differs, it may be the undoing that had no effect.
            if objects is None or (must_differ and objects == pair.new):
                return None
            return symptom.persists_in(objects[symptom.key].body if symptom.key in objects else None, base)

        cleared: list[Suspect] = []
        for suspect in (it for it in dict.fromkeys([*evidence.alike(suspects, symptom), *suspects]) if it.pieces):
            others = [other for other in suspects if other is not suspect]
            if others == cleared and len(others) == 1 and persists(others):
                return suspect
            verdict = persists([suspect], must_differ=False)
            if verdict is False or (verdict is None and persists(others)):
                return suspect
            cleared += [suspect] * bool(verdict)
        match = evidence.only_match(suspects, symptom)
        return None if match in cleared else match

    def _render_without(self, pair: Pair, undone: frozenset[Suspect]) -> dict[ObjectKey, Resource] | None:
        assert pair.before and pair.after
        if not self._trials_left:
            return None
        self._trials_left -= 1
        application = pair.after.application
        if any(suspect.field for suspect in undone):
            body = without_fields(pair.before.application.node, application.node, self.suspects(pair), undone)
            node = nodes.node_from(body, application.node)
            assert isinstance(node, nodes.Mapping)
            application = dataclasses.replace(application, node=node)
        files = {suspect.file for suspect in undone if suspect.file}
        trial = self._prober.render(
            pair.after, application, {it.new.path: it.without(undone) for it in files if it.new}
        )
        return by_key(trial) if trial.status is Status.OK else None

    def _declared(self, pair: Pair, field: Symptom) -> Piece | None:
        """The changed line behind a change of the Application itself."""
        assert pair.before and pair.after
        old, new = pair.before.application, pair.after.application
        if not (old.generated_by and new.generated_by):
            return None if old.generated_by or new.generated_by else self._of_manifest(pair, old.node, new.node, field)
        # An ApplicationSet is not expanded again, so only text decides.
        suspects = list(self._generator_suspects(pair, old.generated_by, new.generated_by))
        own = [it for it in evidence.alike(suspects, field) if _lies_in(it, new.parameters_from, new.generated_by)]
        guilty = (
            suspects[0] if len(suspects) == 1 else own[0] if len(own) == 1 else evidence.only_match(suspects, field)
        )
        piece = guilty and evidence.piece_of(guilty, field)
        if piece and isinstance(piece.origin, Symptom):
            return self._of_manifest(pair, old.generated_by, new.generated_by, piece.origin)
        return piece

    def _generator_suspects(self, pair: Pair, old: Node, new: Node) -> Iterator[Suspect]:
        yield from field_suspects(_key_of(new), old, new, [("spec",)])
        sides = zip(self._snapshots, (pair.before, pair.after), strict=True)
        sets = [snapshot.sets[it.key.parent] for snapshot, it in sides if it and it.key.parent in snapshot.sets]
        paths = set(self._files.among(path for expansion in sets for path in expansion.inputs))
        paths -= {self._files.path_of(new.file)} if not new.file.origin else set()
        if "clusters" in str(new.plain()):
            changed = map(self._files.file, self._files.paths)
            paths |= {it.path for it in changed if any(one and b"secret-type" in one.data for one in (it.old, it.new))}
            # A cluster's Secret may also be the output of a chart.
            yield from [Suspect("a cluster")] * any(
                bool(it.file.origin) for it in filter(None, [pair.either.application.parameters_from])
            )
        yield from (suspect for suspect in self._files.suspects(sorted(paths)) if not suspect.is_remark)

    def _of_manifest(self, pair: Pair, old: Node, new: Node, field: Symptom) -> Piece | None:
        """`old` and `new` are the pair's Application or ApplicationSet: committed, or the output of its parent."""
        node = new if _is_on_new_side(field) else old
        if not node.file.origin and (piece := self._in_node(node, field)):
            return piece
        parent = pair.either.parent and self._pairs.get(pair.either.parent.key)
        if not parent:
            return None
        keys = [key for key in parent.new | parent.old if (key.kind, key.name) == (field.key.kind, field.key.name)]
        is_in_both = len(keys) == 1 and keys[0] in parent.old and keys[0] in parent.new
        if len(keys) != 1 or (field.is_whole_object and is_in_both):
            return None
        return self.of(parent, field._replace(key=keys[0]))


def _key_of(node: Node) -> ObjectKey:
    return ObjectKey("argoproj.io", node.string_at("kind"), "", node.string_at("metadata", "name"))


def _is_on_new_side(symptom: Symptom) -> bool:
    return bool(symptom.lines.new) if symptom.lines else symptom.change.after is not ABSENT


def _is_plain_helm(rendered: RenderedApplication) -> bool:
    return all(source.helm or source.type is SourceType.REF for source in rendered.sources)


def _may_hold_remarks(symptom: Symptom) -> bool:
    """Text and checksums change with a comment, which other values do not."""
    texts = [*symptom.texts(is_new=False), *symptom.texts(is_new=True)]
    return not symptom.is_whole_object and any(is_digest(text) or "\n" in text for text in texts)


def _lies_in(suspect: Suspect, parameters: Node | None, application_set: Node) -> bool:
    """Whether the edit is to the list element or the file that made the Application."""
    if parameters is None:
        return False
    if suspect.field:
        node = application_set.get(*suspect.field.change.new_at)
        return node is not None and node.file is parameters.file and parameters.start <= node.start < parameters.end
    return bool(suspect.file and suspect.file.new and suspect.file.new.path == parameters.file.path)
