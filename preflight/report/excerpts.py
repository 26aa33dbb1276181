"""Lines of a file, numbered and underlined, for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.model.files import Location
from preflight.report.terminal import inert

_WIDTH = 140
_GUTTER = 6


class Style:
    """Paints text that is already inert."""

    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, text: str, colour: str | None = None, *attributes: str) -> str:
        if not self._colour:
            return text
        from termcolor import colored

        return colored(text, colour, attrs=attributes, force_color=True)


def excerpt(locations: Iterable[Location], style: Style, colour: str, faint: Iterable[int] = ()) -> Iterator[str]:
    """`locations` lie in one file. The lines in `faint` are shown only as context."""
    context = set(faint)
    for location in sorted(locations, key=lambda location: location.line):
        text, start, width = _window(location)
        is_context = location.line in context
        gutter = style(f"{location.line:>{_GUTTER}} {':' if is_context else '|'}", "blue")
        yield f"{gutter} {style(text, None, 'dark') if is_context else text}".rstrip()
        if location.label:
            mark = f"{' ' * start}{'^' * width} {inert(location.label)}"
            yield f"{style(' ' * _GUTTER + ' |', 'blue')} {style(mark, colour)}"


def _window(location: Location) -> tuple[str, int, int]:
    """As much of the line as fits, and where in that the location starts and how wide it is."""
    line = location.text
    start = location.column - 1 if location.column else len(line) - len(line.lstrip())
    end = start + location.width if location.column else len(line.rstrip())
    first = max(0, start - _WIDTH // 2) if end > _WIDTH else 0
    last = first + _WIDTH

    def shown(until: int) -> str:
        return "…" * bool(first) + inert(line[first : min(until, last)].replace("\t", " "))

    return shown(last) + "…" * (len(line) > last), len(shown(start)), max(1, len(shown(end)) - len(shown(start)))
