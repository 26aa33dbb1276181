"""What a chart's templates mention. They are scanned for words, never evaluated."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from preflight.helm.chart import Chart
from preflight.model.files import Location, SourceFile

# A closing mark is optional, so that an unclosed string is passed once and not searched again.
_LITERAL_OR_END = re.compile(r""""(?:[^"\\\n]|\\.)*"?|`[^`]*`?|'(?:[^'\\]|\\.)'|/\*.*?(?:\*/|\Z)|\}\}""", re.DOTALL)
_KEYWORD = re.compile(r"-?\s*(if|range|with|block|define|end)\b")
_CALL = re.compile(r'(?<![\w.$])(?:include|template|block)\s+(?:"([^"]*)"|\(printf? \$?\.Template\b|(?=\S))')
_VALUES = re.compile(r'\.Values\b((?:\.\w+)*)|"Values"')

ValuePath = tuple[str, ...]


class Action(NamedTuple):
    """The inside of one `{{ }}`."""

    start: int
    text: str
    code: str
    """`text` with its strings and comments blanked out."""


class Mention(NamedTuple):
    file: SourceFile
    start: int
    word: str

    def location(self, label: str = "") -> Location:
        return self.file.span(self.start, self.start + len(self.word), label)


@dataclass(eq=False)
class Template:
    """A `define`, or what is left of a file without its `define`s."""

    file: SourceFile
    name: str = ""
    actions: list[Action] = field(default_factory=list)
    span: tuple[int, int] = (0, 0)
    """Of a `define`, where it starts and ends in the file."""

    @cached_property
    def text(self) -> str:
        return "\n".join(action.text for action in self.actions if action.code.strip("- \t\r\n"))

    @cached_property
    def calls(self) -> set[str | None]:
        """The names that it includes. None stands for a name that is computed."""
        return {call[1] for call in _CALL.finditer(self.text) if not call[0].endswith(".Template")}

    def mentions(self, pattern: re.Pattern[str]) -> list[Mention]:
        matches = ((action, match) for action in self.actions for match in pattern.finditer(action.code))
        return [Mention(self.file, action.start + match.start(), match[0]) for action, match in matches]


def value_paths(text: str) -> set[ValuePath]:
    """The chains that follow `.Values`. The empty one means that all the values are handed on."""
    return {tuple((match[1] or "").split(".")[1:]) for match in _VALUES.finditer(text)}


def actions(text: str) -> Iterator[Action]:
    position = 0
    while (start := text.find("{{", position) + 2) > 1:
        position, code = start, []
        for token in _LITERAL_OR_END.finditer(text, start):
            code.append(text[position : token.start()])
            position = token.end()
            if token[0] == "}}":
                yield Action(start, text[start : token.start()], "".join(code))
                break
            code.append(" " * len(token[0]))
        else:
            return


class Templates:
    """The templates of a chart and its subcharts, among which every `define` is shared."""

    def __init__(self, chart: Chart) -> None:
        self._bodies: dict[str, Template] = {}
        self._defined: defaultdict[str, list[Template]] = defaultdict(list)
        for file in (file for member in chart.family() for file in member.templates.values()):
            self._bodies[file.path], *defines = _split(file)
            for template in defines:
                self._defined[template.name].append(template)
        self._mentions: dict[tuple[re.Pattern[str], Template], list[Mention]] = {}

    def reached_from(self, files: Iterable[SourceFile], *, computed_names: bool = False) -> list[Template]:
        """The files' templates and all that they include. With `computed_names`, such a name may mean any `define`."""
        return self._with_called(
            [self._bodies[file.path] for file in files if file.path in self._bodies], computed_names
        )

    def called_by(self, template: Template) -> list[Template]:
        return self._with_called([template], computed_names=False)[1:]

    def _with_called(self, reached: list[Template], computed_names: bool) -> list[Template]:
        called: set[str | None] = set()
        for template in reached:
            for name in sorted(template.calls - called, key=str):
                called.add(name)
                if name is not None:
                    reached += self._defined.get(name, ())
                elif computed_names:
                    reached += [other for others in self._defined.values() for other in others]
        return list(dict.fromkeys(reached))

    def mentions(self, pattern: re.Pattern[str], templates: Iterable[Template]) -> Iterator[Mention]:
        for template in templates:
            if (pattern, template) not in self._mentions:
                self._mentions[pattern, template] = template.mentions(pattern)
            yield from self._mentions[pattern, template]


@lru_cache(maxsize=64)
def templates_of(chart: Chart) -> Templates:
    return Templates(chart)


def _split(file: SourceFile) -> list[Template]:
    """The file's own template, and then each that it defines."""
    found = [Template(file)]
    open_blocks = [found[0]]
    for action in actions(file.text):
        keyword = match[1] if (match := _KEYWORD.match(action.code)) else ""
        if keyword == "define":
            found.append(Template(file, action.text.strip("- \t\r\n").removeprefix("define").strip().strip('"`')))
            found[-1].span = action.start, len(file.text)
            open_blocks.append(found[-1])
        elif keyword == "end":
            open_blocks[-1].span = open_blocks[-1].span[0], action.start
            del open_blocks[max(1, len(open_blocks) - 1) :]
        else:
            open_blocks[-1].actions.append(action)
            open_blocks += [open_blocks[-1]] * bool(keyword)
    return found
