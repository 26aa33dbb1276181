"""The schedule of a CronWorkflow or a sync window, as the library robfig/cron reads it."""

from __future__ import annotations

import re
from typing import NamedTuple

from preflight.workflows.durations import Grammar, nanoseconds

_DESCRIPTORS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_ZONE = re.compile(r"(?:CRON_)?TZ=\S* \s*")
_NUMBER = re.compile(r"\+?[0-9]{1,18}")


class _Field(NamedTuple):
    name: str
    lowest: int
    highest: int
    words: str = ""


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _Field("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
)


def schedule_problem(schedule: str) -> tuple[str, str] | None:
    """What is wrong and what to do, or None if it parses."""
    text = schedule[zone.end() :].strip() if (zone := _ZONE.match(schedule)) else schedule
    if text.startswith("@"):
        is_every = text.startswith("@every ") and nanoseconds(text[7:], Grammar.GO) is not None
        fix = f"write one of {', '.join(_DESCRIPTORS)}, or a Go duration as in @every 24h"
        return None if is_every or text in _DESCRIPTORS else ("it is no descriptor that Argo knows", fix)
    parts = text.split()
    if len(parts) != len(_FIELDS):
        fix = "write minute, hour, day of the month, month and day of the week, with no seconds and no year"
        return f"it has {len(parts)} fields, and needs 5", fix
    for part, field in zip(parts, _FIELDS, strict=True):
        if wrong := next((one for one in part.split(",") if one and not _is_range(one, field)), None):
            sunday = ", where Sunday is 0" if field is _FIELDS[-1] else ""
            return f"{wrong} is no {field.name}", f"write numbers from {field.lowest} to {field.highest}{sunday}"
    return None


def _is_range(text: str, field: _Field) -> bool:
    span, slash, step = text.partition("/")
    if slash and not (_NUMBER.fullmatch(step) and int(step)):
        return False
    ends = span.split("-")
    if ends[0] in ("*", "?"):
        return True
    words = {word: number for number, word in enumerate(field.words.split(), field.lowest)}
    numbers = [int(end) if _NUMBER.fullmatch(end) else words.get(end.lower(), -1) for end in ends]
    return len(numbers) <= 2 and field.lowest <= numbers[0] <= numbers[-1] <= field.highest
