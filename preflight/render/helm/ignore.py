"""A chart's .helmignore, as Helm reads it. Only that of the chart which Helm is pointed at counts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from preflight.argocd.globs.dialects import path_match
from preflight.model.files import Location, SourceFile

IGNORE_FILE = ".helmignore"
DOUBLE_STAR = "Error: double-star (**) syntax is not supported"
_SPECIAL = re.compile(r"[*?\]\\]")


class Pattern(NamedTuple):
    text: str
    location: Location

    @property
    def is_negated(self) -> bool:
        return self.text.startswith("!")

    @property
    def is_anchored(self) -> bool:
        """Whether it is matched against the whole path, and not against the name at any depth."""
        return "/" in self.text.removesuffix("/")

    def hides(self, path: str, is_folder: bool) -> bool:
        """Unlike in git, `!a` does not bring `a` back: it hides all that is not `a`."""
        glob = self.text.removeprefix("!").removesuffix("/").removeprefix("/")
        name = path if self.is_anchored else posixpath.basename(path)
        # Most patterns are a name or an extension, so the matcher is seldom needed.
        matches = name.endswith(_SPECIAL.split(glob)[-1]) and path_match(glob, name)
        return (matches and (is_folder or not self.text.endswith("/"))) != self.is_negated


class Ignore:
    def __init__(self, chart: Mapping[str, SourceFile]) -> None:
        file = chart.get(IGNORE_FILE) or SourceFile(IGNORE_FILE, b"")
        # Helm reads bytes, so no line of a file in UTF-16 matches.
        numbers = range(1, file.line_count + 1) if file.encoding == "utf-8" else ()
        lines = ((file.line_text(number).strip(), number) for number in numbers)
        self.patterns = [Pattern(text, file.at(number)) for text, number in lines if text and not text.startswith("#")]
        self._folders: dict[str, Pattern | None] = {"": None}

    def hiding(self, path: str) -> Pattern | None:
        """The pattern that keeps Helm from loading a file."""
        above = ""
        for name in path.split("/")[:-1]:
            if (above := posixpath.join(above, name)) not in self._folders:
                self._folders[above] = self._first(above, is_folder=True)
            if found := self._folders[above]:
                return found
        return self._first(path, is_folder=False)

    def visible(self, chart: Mapping[str, SourceFile]) -> dict[str, SourceFile]:
        return {path: file for path, file in chart.items() if not self.hiding(path)}

    @property
    def double_star(self) -> Pattern | None:
        """Helm refuses the whole chart for one."""
        return next((pattern for pattern in self.patterns if "**" in pattern.text), None)

    def _first(self, path: str, *, is_folder: bool) -> Pattern | None:
        return next((pattern for pattern in self.patterns if pattern.hides(path, is_folder)), None)
