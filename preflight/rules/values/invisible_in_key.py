"""A key that holds a character which looks like a space, or like nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile, named
from preflight.model.findings import Finding, Severity

INVISIBLE = re.compile("[\xa0\u2000-\u200b\u202f\u2060\u3000\ufeff]")


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, mapping in () if values.file.text.isascii() else values.mappings:
        for key, entry in mapping.entries.items():
            if (character := INVISIBLE.match(key) or INVISIBLE.match(key[-1:])) and not getattr(entry.key, "style", ""):
                name = named((*path, INVISIBLE.sub("", key)))
                yield Finding(
                    Severity.WARNING,
                    entry.key.location(),
                    f"The key {name} has the invisible character U+{ord(character[0]):04X} in it, so no chart reads it",
                    fix="remove the character, and indent with plain spaces",
                    subject=name,
                )
