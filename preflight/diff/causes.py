"""Names the line that caused a change, or none where that is not sure.

The suspects are the edits among the inputs of a render. A lone one is the cause. Among several, a position or a telling
value decides, or else a render with an edit undone. An edit of the Application is followed to what made it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cache

from preflight.compare.objects import canonical
from preflight.diff import evidence, positions
from preflight.diff.folding import is_digest
from preflight.diff.pairs import Pair
from preflight.diff.suspects import ChangedFiles, Piece, Suspect, field_suspects
from preflight.diff.symptoms import Symptom, whole_object
from preflight.diff.trials import Trials
from preflight.documents.nodes import Node
from preflight.model.keys import AppKey, ObjectKey
from preflight.snapshot.applications import SourceType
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


class Causes:
    def __init__(
        self, before: Snapshot, after: Snapshot, pairs: Iterable[Pair], files: ChangedFiles, prober: Prober
    ) -> None:
        self._snapshots, self._files = (before, after), files
        self._pairs: Mapping[AppKey, Pair] = {it.key: pair for pair in pairs for it in (pair.before, pair.after) if it}
        self._trials = Trials(prober, len(before.applications) + len(after.applications))
        self._verdicts: dict[Hashable, Hashable] = {}
        self.suspects = cache(self._suspects)
        self._without_remarks = cache(self._suspects_without_remarks)

    def of(self, pair: Pair, symptom: Symptom) -> Piece | None:
        """The changed line behind a change of one of the Application's objects."""
        if not (pair.before and pair.after):
            return self.of_application(pair)
        suspects = self.suspects(pair) if symptom.lines or _may_hold_remarks(symptom) else self._without_remarks(pair)
        is_open = len(suspects) > 1 or symptom.is_whole_object
        if is_open and (written := positions.in_output(self._files, pair, suspects, symptom)):
            return written
        guilty = suspects[0] if len(suspects) == 1 else self._choice(pair, suspects, symptom)
        piece = evidence.piece_of(guilty, symptom) if guilty else None
        return self._declared(pair, piece.origin) if piece and isinstance(piece.origin, Symptom) else piece

    def of_application(self, pair: Pair) -> Piece | None:
        """The line that adds or removes an Application."""
        application, is_new = pair.either.application, pair.after is not None
        origin = application.parameters_from
        if origin and (piece := positions.naming(self._files, origin, application.name, is_new=is_new)):
            return piece
        node = application.generated_by or application.node
        sides = (None, node.plain()) if is_new else (node.plain(), None)
        return self._of_manifest(pair, node, node, whole_object(_key_of(node), *sides))

    def _suspects(self, pair: Pair) -> list[Suspect]:
        before, after = pair.before, pair.after
        if not (before and after):
            return []
        old, new = before.application.node, after.application.node
        found = self._files.suspects(self._files.read_by(before, after))
        found += field_suspects(_key_of(new), old, new, _RENDERED_FROM)
        return found + [Suspect("the config")] * (before.environment.facts != after.environment.facts)

    def _suspects_without_remarks(self, pair: Pair) -> list[Suspect]:
        is_helm = all(source.helm or source.type is SourceType.REF for source in pair.either.sources)
        return [suspect for suspect in self.suspects(pair) if not (is_helm and suspect.is_remark)]

    def _choice(self, pair: Pair, suspects: list[Suspect], symptom: Symptom) -> Suspect | None:
        """Applications with the same edits and the same symptom share one verdict."""
        by_signature = {suspect.signature: suspect for suspect in suspects}
        values = tuple(canonical(symptom.texts(is_new=side)).replace(pair.key.name, "") for side in (False, True))
        group = (frozenset(by_signature), pair.anonymous(symptom.key, symptom.change.path), values)
        if shared := by_signature.get(self._verdicts.get(group)):
            return shared
        guilty = evidence.only_match(suspects, symptom) if len(suspects) > _FEW else None
        guilty = guilty or self._trials.guilty(pair, self.suspects(pair), suspects, symptom)
        # Of two edits that look alike, each may be meant for another Application.
        if guilty and sum(suspect.words == guilty.words for suspect in suspects) == 1:
            self._verdicts[group] = guilty.signature
        return guilty

    def _declared(self, pair: Pair, field: Symptom) -> Piece | None:
        """The changed line behind a change of the Application itself."""
        assert pair.before and pair.after
        old, new = pair.before.application, pair.after.application
        if not (old.generated_by and new.generated_by):
            return None if old.generated_by or new.generated_by else self._of_manifest(pair, old.node, new.node, field)
        # An ApplicationSet is not expanded again, so only text decides.
        suspects = list(self._generator_suspects(pair, old.generated_by, new.generated_by))
        own = [it for it in evidence.alike(suspects, field) if _lies_in(it, new.parameters_from, new.generated_by)]
        lone = next((some[0] for some in (suspects, own) if len(some) == 1), None)
        guilty = lone or evidence.only_match(suspects, field)
        piece = evidence.piece_of(guilty, field) if guilty else None
        if piece and isinstance(piece.origin, Symptom):
            return self._of_manifest(pair, old.generated_by, new.generated_by, piece.origin)
        return piece

    def _generator_suspects(self, pair: Pair, old: Node, new: Node) -> Iterator[Suspect]:
        yield from field_suspects(_key_of(new), old, new, [("spec",)])
        sides = zip(self._snapshots, (pair.before, pair.after), strict=True)
        parents = ((snapshot, it.key.parent) for snapshot, it in sides if it and it.key.parent)
        sets = [snapshot.sets[parent] for snapshot, parent in parents if parent in snapshot.sets]
        paths = set(self._files.among(path for expansion in sets for path in expansion.inputs))
        paths -= {self._files.path_of(new.file)} if not new.file.origin else set()
        if "clusters" in str(new.plain()):
            changed = map(self._files.file, self._files.paths)
            paths |= {it.path for it in changed if any(one and b"secret-type" in one.data for one in (it.old, it.new))}
            # A cluster's Secret may also be the output of a chart.
            if (origin := pair.either.application.parameters_from) and origin.file.origin:
                yield Suspect("a cluster")
        yield from (suspect for suspect in self._files.suspects(sorted(paths)) if not suspect.is_remark)

    def _of_manifest(self, pair: Pair, old: Node, new: Node, field: Symptom) -> Piece | None:
        """`old` and `new` are the pair's Application or ApplicationSet: committed, or the output of its parent."""
        node = new if field.is_on_new_side else old
        if not node.file.origin and (piece := positions.in_node(self._files, node, field)):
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
