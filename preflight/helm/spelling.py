"""Tells a mistyped name from a different one."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import lru_cache

_LONGEST_NAME = 64


@lru_cache(maxsize=2**14)
def letters(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())


@lru_cache(maxsize=2**15)
def is_slip(written: str, known: str) -> bool:
    """Another case or separator, a plural, or a typing error. Names that differ in a digit are different names."""
    first, second = letters(written), letters(known)
    if first.removesuffix("s") == second.removesuffix("s"):
        return True
    if len(first) == 3 and first.isalpha():
        return second in (first[1] + first[0] + first[2], first[0] + first[2] + first[1])
    if not 4 <= len(first) <= _LONGEST_NAME or abs(len(first) - len(second)) > 1 or re.search(r"\d", first + second):
        return False
    if len(set(first) ^ set(second)) > 2:
        return False
    return sorted(first) == sorted(second) or SequenceMatcher(None, first, second).ratio() >= 0.85
