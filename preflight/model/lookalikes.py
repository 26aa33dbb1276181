"""Tells a slip for a known name from another name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_LONGEST = 100


class Lookalikes:
    """Two names are alike if they differ in case, in separators, or by one letter of a word of four or more.

    So `team-a` and `team-b`, or `edge1` and `edge2`, are names of their own. The time that a search takes does not grow
    with the number known.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._by_form: dict[str, str] = {}
        for name in sorted(known):
            for form in _forms(name):
                self._by_form.setdefault(form, name)

    def of(self, name: str) -> str | None:
        found = (self._by_form.get(form) for form in _forms(name))
        return next((other for other in found if other and other != name and _is_one_slip(name, other)), None)


def is_near(written: str, known: str, same_words: bool = False) -> bool:
    """What two names share does not count, so `team-a-production` is not near `team-b-production`."""
    if _letters(written) == _letters(known):
        return True
    ours, theirs = Counter(_words(written)), Counter(_words(known))
    only_ours, only_theirs = list((ours - theirs).elements()), list((theirs - ours).elements())
    if not only_ours or not only_theirs:
        return not same_words or only_ours == only_theirs
    if len(only_ours) != len(only_theirs):
        only_ours, only_theirs = ["".join(only_ours)], ["".join(only_theirs)]
    return all(map(_is_slip, only_ours, only_theirs))


def _is_slip(written: str, known: str) -> bool:
    """A few wrong letters for its length, or a word that is cut short. Another number is another name."""
    shorter, longer = sorted((written, known), key=len)
    if len({re.sub(r"\D", "", word) for word in (written, known)} - {""}) > 1:
        return False
    is_cut = len(shorter) >= 3 and (longer.startswith(shorter) or (len(shorter) >= 5 and longer.endswith(shorter)))
    return is_cut or _edits(shorter, longer) <= (len(longer) >= 3) + (len(longer) >= 7) + (len(longer) >= 16)


def _is_one_slip(name: str, other: str) -> bool:
    """`east` and `west` share a form, and are two letters apart."""
    return _edits(_letters(name), _letters(other)) <= 1


def _edits(first: str, second: str) -> int:
    """How many letters must be added, dropped, replaced, or swapped with the next."""
    rows = [list(range(len(second) + 1))]
    for i, ours in enumerate(first[:_LONGEST], 1):
        rows.append([i])
        for j, theirs in enumerate(second, 1):
            ways = [rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + (ours != theirs)]
            is_swap = i > 1 and j > 1 and ours == second[j - 2] and theirs == first[i - 2]
            rows[i].append(min(*ways, rows[i - 2][j - 2] + 1) if is_swap else min(ways))
    return rows[-1][-1]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _letters(name: str) -> str:
    return "".join(_words(name))


def _forms(name: str) -> Iterator[str]:
    if len(name) > _LONGEST:
        return
    name = name.lower()
    shorter = (name[:at] + name[at + 1 :] for word in re.finditer("[a-z]{4,}", name) for at in range(*word.span()))
    yield from (re.sub(r"[-_. ]", "", form) for form in (name, *shorter))
