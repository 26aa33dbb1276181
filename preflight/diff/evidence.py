"""What the text alone says about which edit, and which line of it, brought a change about."""

from __future__ import annotations

from preflight.compare.objects import Change
from preflight.diff.edits import is_remark
from preflight.diff.suspects import Piece, Suspect
from preflight.diff.symptoms import Symptom, words_of

_COMMON = frozenset(("true", "false", "null", "none", "enabled", "name", "value", "default"))
_SHORTEST = 4


def alike(suspects: list[Suspect], symptom: Symptom) -> list[Suspect]:
    """The edits that make the same words go and come as the symptom does."""
    going, coming = symptom.words()

    def is_alike(suspect: Suspect) -> bool:
        old, new = suspect.words
        # A value that is newly set replaces a default that no edit shows, and one that is unset uncovers it.
        if old and new:
            return going <= old and coming <= new
        return bool(coming and coming <= new) or bool(going and going <= old)

    return [suspect for suspect in suspects if (going or coming) and is_alike(suspect)]


def sharing_words(suspects: list[Suspect], symptom: Symptom) -> list[Suspect]:
    """The edits that make some telling word of the symptom go or come."""
    going, coming = ({it for it in words if len(it) >= _SHORTEST and it not in _COMMON} for words in symptom.words())
    return [suspect for suspect in suspects if going & suspect.words[0] or coming & suspect.words[1]]


def only_match(suspects: list[Suspect], symptom: Symptom) -> Suspect | None:
    """The edit that is like the symptom, if no other one shares a word with it."""
    related = sharing_words(suspects, symptom)
    return related[0] if len(related) == 1 and alike(related, symptom) else None


def piece_of(suspect: Suspect, symptom: Symptom) -> Piece | None:
    """The line of an edit that is known to be the cause."""
    pieces = [piece for piece in suspect.pieces if not is_remark(piece.text)] or list(suspect.pieces)
    # A line that only opens a map sets nothing.
    setting = [piece for piece in pieces if not piece.text.rstrip().endswith(":")] or pieces
    added, removed = ([piece for piece in setting if piece.is_new is side] for side in (True, False))
    if len(added) <= 1 and len(removed) <= 1:
        return next(iter(added + removed), None)
    if symptom.is_whole_object:
        return pieces[0]
    going, coming = symptom.words()
    for side, words in ((added, coming), (removed, going)):
        if whole := [piece for piece in side if words and words <= words_of([piece.text])]:
            named = [piece for piece in whole if str(symptom.change.path[-1]).lower() in piece.text.lower()]
            return (named or whole)[0] if len(named or whole) == 1 else None
    # A block that is added or removed as a whole is named by its first line.
    texts = symptom.texts(is_new=bool(added))
    is_block = len(texts) > 1 and (symptom.lines or symptom.change.change is not Change.CHANGED)
    own = words_of(piece.text for piece in added or removed)
    return pieces[0] if is_block and 2 * len(words_of(texts) & own) >= len(words_of(texts)) else None
