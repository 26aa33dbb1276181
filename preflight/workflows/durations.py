"""The grammars in which Argo Workflows reads lengths of time."""

from __future__ import annotations

import re
from enum import Enum

_SECOND = 10**9
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6}
_UNITS |= {"s": _SECOND, "m": 60 * _SECOND, "h": 3600 * _SECOND}
_TTL_UNITS = {"d": 24 * _UNITS["h"], "h": _UNITS["h"], "m": _UNITS["m"], "s": _SECOND}
_INT64 = 2**63
_INT64_DIGITS = 19
_TERM = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")
_INTEGER = re.compile(r"([+-]?)([0-9]+)")


class Grammar(Enum):
    """The value says what the grammar takes."""

    GO = "a Go duration such as 90s or 1h30m"
    GO_NOT_NEGATIVE = "a Go duration of zero or more, such as 90s"
    GO_OR_SECONDS = 'a Go duration such as 90s or 1h30m, or seconds as a string such as "90"'
    TTL = "one whole number and one of d, h, m or s, such as 7d or 90m"
    SECONDS = "a whole number of seconds"
    SECONDS_OR_DIGITS = "a whole number of seconds, with no unit"


def nanoseconds(text: str, grammar: Grammar) -> int | None:
    """The length that a string stands for, or None if the grammar refuses it."""
    match grammar:
        case Grammar.GO:
            return _go_duration(text)
        case Grammar.GO_NOT_NEGATIVE:
            length = _go_duration(text)
            return None if length is None or length < 0 else length
        case Grammar.GO_OR_SECONDS:
            seconds = _times(text, _SECOND)
            return _go_duration(text) if seconds is None else seconds
        case Grammar.TTL if text[-1:] in _TTL_UNITS:
            return _times(text[:-1], _TTL_UNITS[text[-1]])
        case Grammar.TTL:
            return _go_duration(text) if text else 0
        case Grammar.SECONDS_OR_DIGITS:
            return _times(text, _SECOND)
        case Grammar.SECONDS:
            return None


def respelled(text: str, grammar: Grammar) -> str | int | None:
    """The length that `text` has in any of the grammars, as `grammar` wants it."""
    lengths = (nanoseconds(text, other) for other in (Grammar.GO_OR_SECONDS, Grammar.TTL))
    length = next((length for length in lengths if length is not None), None)
    if length is None or not 0 <= length < _INT64 or length % _SECOND:
        return None
    if grammar in (Grammar.SECONDS, Grammar.SECONDS_OR_DIGITS):
        return length // _SECOND
    unit = next(unit for unit in "hms" if length % _UNITS[unit] == 0)
    return f"{length // _UNITS[unit]}{unit}"


def _times(text: str, unit: int) -> int | None:
    """Go's strconv.Atoi, times a unit."""
    match = _INTEGER.fullmatch(text)
    if not match:
        return None
    number = _bounded(match[2]) * (-1 if match[1] == "-" else 1)
    return number * unit if -_INT64 <= number < _INT64 else None


def _go_duration(text: str) -> int | None:
    """Go's time.ParseDuration."""
    negative = text.startswith("-")
    body = text[1:] if text.startswith(("+", "-")) else text
    if body in ("", "0"):
        return 0 if body else None
    total = 0
    for whole, fraction, unit in _TERM.findall(body)[:-1]:
        if not (whole or fraction) or unit not in _UNITS:
            return None
        digits = fraction[:_INT64_DIGITS]
        total += _bounded(whole) * _UNITS[unit] + int(digits or 0) * _UNITS[unit] // 10 ** len(digits)
    total = -total if negative else total
    return total if -_INT64 <= total < _INT64 else None


def _bounded(digits: str) -> int:
    """Digits past the range of an int64 need only stay past it; Python refuses to convert thousands."""
    return int(digits.lstrip("0")[: _INT64_DIGITS + 1] or 0)
