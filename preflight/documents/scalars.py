"""The type and value that go-yaml v2 gives a scalar, and how Go prints one."""

from __future__ import annotations

import base64
import binascii
import math
import re
import struct
from datetime import datetime

from preflight.documents.errors import LEFT_OUT
from preflight.documents.nodes import ScalarValue

TAG_PREFIX = "tag:yaml.org,2002:"
INT64_MAX = 2**63 - 1


def _spellings(value: ScalarValue, *words: str) -> dict[str, ScalarValue]:
    return {form: value for word in words for form in (word, word.capitalize(), word.upper())}


_WORDS: dict[str, ScalarValue] = {
    **_spellings(True, "y", "yes", "on", "true"),
    **_spellings(False, "n", "no", "off", "false"),
    **_spellings(None, "", "~", "null"),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\v": "\\v"}
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[oO]?([0-7]+)|0[bB]([01]+)|(0|[1-9][0-9]{0,19}))")
_SIGNED_BINARY = re.compile(r"0b([-+][01]+)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_DOT_FLOAT = re.compile(r"\.[0-9]+(_[0-9]+)*([eE][-+]?[0-9]+(_[0-9]+)*)?")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII
)


def may_be_typed(text: str) -> bool:
    """False for most plain scalars, which are strings at a glance."""
    return text in _WORDS or text[0] in "0123456789+-."


def resolve_plain(text: str) -> ScalarValue:
    if not may_be_typed(text) or text in _WORDS:
        return _WORDS.get(text, text)
    if text[0] == ".":
        return _finite(text, text) if _DOT_FLOAT.fullmatch(text) else text
    digits = text.replace("_", "")
    if (integer := _integer(digits)) is not None:
        return integer
    if _FLOAT.fullmatch(digits):
        return _finite(digits, text)
    if (binary := _SIGNED_BINARY.fullmatch(digits)) and -INT64_MAX - 1 <= int(binary[1], 2) <= INT64_MAX:
        return int(binary[1], 2)
    return text


def resolve_tagged(tag: str, text: str) -> ScalarValue:
    """Raises ValueError, in go-yaml's words, where the text does not fit the tag."""
    wanted = tag.removeprefix(TAG_PREFIX) if tag.startswith(TAG_PREFIX) else "str"
    if wanted == "binary":
        try:
            return base64.b64decode(re.sub(r"[\r\n]", "", text), validate=True).decode(errors="replace")
        except (binascii.Error, ValueError):
            raise ValueError("!!binary value contains invalid base64 data") from None
    if wanted not in ("bool", "int", "float", "null", "timestamp") or (wanted == "timestamp" and _is_timestamp(text)):
        return text
    value = resolve_plain(text)
    found = "null" if value is None else type(value).__name__
    if found == wanted:
        return value
    if wanted == "float" and type(value) is int and value <= INT64_MAX:
        return float(value)
    raise ValueError(f"cannot decode !!{found} `{LEFT_OUT}` as a !!{wanted}")


def json_key(value: ScalarValue) -> str | None:
    """The key that a scalar becomes on the way to JSON; None where the conversion refuses it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _float32_text(value)
    return None if value is None or value > INT64_MAX else str(value)


def go_number(number: float) -> str:
    """What a Helm template prints for a number from a values file, where all numbers are float64."""
    return _shortest_g(repr(float(number)))


def go_quoted(text: str) -> str:
    """Go's `%q`."""
    return '"' + "".join(_ESCAPES.get(character) or _escaped_if_hidden(character) for character in text) + '"'


def _integer(digits: str) -> int | None:
    match = _INTEGER.fullmatch(digits)
    if not match or not match.lastindex:
        return None
    number = int(match[1] + match[match.lastindex], {2: 16, 3: 8, 4: 2, 5: 10}[match.lastindex])
    highest = INT64_MAX if match[1] else 2**64 - 1
    return number if -INT64_MAX - 1 <= number <= highest else None


def _escaped_if_hidden(character: str) -> str:
    if "\x80" <= character <= "\xff" and not character.isprintable():
        return f"\\u{ord(character):04x}"
    return character if character.isprintable() else ascii(character)[1:-1]


def _finite(digits: str, text: str) -> float | str:
    number = float(digits)
    return number if math.isfinite(number) else text


def _is_timestamp(text: str) -> bool:
    match = _TIMESTAMP.fullmatch(text)
    if not match or (match[4] in ("T", "t")) != bool(match[8]):
        return False
    year, month, day, hour, minute, second = (int(match[group] or 0) for group in (1, 2, 3, 5, 6, 7))
    try:
        datetime(year or 2000, month, day, hour, minute, second)
    except ValueError:
        return False
    return True


def _float32(number: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def _float32_text(number: float) -> str:
    single = _float32(number)
    if not math.isfinite(single):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}[str(single)]
    candidates = (f"{single:.{digits}e}" for digits in range(9))
    return _shortest_g(repr(float(next(text for text in candidates if _float32(float(text)) == single))))


def _shortest_g(shortest: str) -> str:
    """Go's %g from Python's repr: the same digits, but an exponent from 1e+06 on where Python waits for 1e+16."""
    whole, _, fraction = shortest.removeprefix("-").partition(".")
    if "e" in shortest or len(whole) <= 6:
        return shortest.removesuffix(".0")
    mantissa = f"{whole[0]}.{whole[1:]}{fraction}".rstrip("0").removesuffix(".")
    return f"{'-' if shortest.startswith('-') else ''}{mantissa}e+{len(whole) - 1:02d}"
