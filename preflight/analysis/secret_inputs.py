"""The values that are meant for a Secret and do not reach it, because they are overridden or the render fails.

No rendered object shows these, so they are told by their keys.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from preflight.documents import secrets
from preflight.helm.chart import Chart, load_chart
from preflight.helm.templates import ValuePath, actions, templates_of, value_paths
from preflight.model.files import Location, SourceFile
from preflight.snapshot.applications import RenderedApplication

_LINE = re.compile(r"""([\s-]*)(?:["']?([\w./-]+)["']?[ \t]*:(?:\s+|$))?(.*)""")
_MISTYPED = re.compile(r"""[\s-]*["']?([\w./-]+)["']?[\s:=]+(.+)""")
_NO_VALUE = re.compile(r"|#.*|[|>][-+\d]*|&\S+|\{\}|\[\]")
_SECRET = re.compile(r"""(?m)^kind: *["']?Secret\b""")
_OTHER_FIELDS = re.compile(r"(?m)^(?:apiVersion|kind|metadata|type|immutable):.*(?:\n[ \t].*)*")
_CONDITION = re.compile(r"-?\s*(?:else\s+)?if\b")
_INCLUDED = re.compile(r'\b(?:include|template)\s+"([^"]*)"')
# Nearly every chart's helpers read these, for the names of its objects.
_NAMES = {"nameOverride", "fullnameOverride", "namespaceOverride"}


class _Setting(NamedTuple):
    path: ValuePath
    text: str


def beside_rendered(files: Iterable[SourceFile], rendered: Collection[str]) -> frozenset[str]:
    """What else the files give to a key from which a Secret got one of the `rendered` values."""
    settings = [setting for file in files for setting in _settings(file)] if rendered else []
    paths = {path for path, text in settings if secrets.unquoted(text) in rendered}
    return secrets.values_as_written(text for path, text in settings if path in paths)


def read_by_secrets(rendered: RenderedApplication, places: Collection[Location]) -> frozenset[str]:
    """What the files of `places` give to the keys that the Secret templates of the Application's charts read."""
    charts = (load_chart(source.helm.chart) for source in rendered.sources if source.helm)
    paths = frozenset[ValuePath]().union(*map(_secret_paths, charts))
    if not paths:
        return frozenset()
    files = {place.file for place in places if "/templates/" not in f"/{place.path}"}
    # The line at fault may have lost its indentation or its colon.
    names, lines = {path[-1] for path in paths}, (_MISTYPED.match(place.text) for place in places)
    mistyped = (line[2] for line in lines if line and line[1] in names and not _NO_VALUE.fullmatch(line[2]))
    return secrets.values_as_written(mistyped).union(*(_values_at(file, paths) for file in files))


def in_error(rendered: RenderedApplication) -> frozenset[str]:
    """What the error of an Application that fails may quote."""
    if not (failure := rendered.failure):
        return frozenset()
    at, text = failure.location, failure.location.file.text
    values = secrets.values_in_text(text) | secrets.passwords_in(text) | read_by_secrets(rendered, [at])
    return values.difference(re.split(r"[/.]", at.path))


@lru_cache(maxsize=32)
def _values_at(file: SourceFile, paths: frozenset[ValuePath]) -> frozenset[str]:
    """A path may start below the top, as in a subchart's values or in an Application."""
    ways = {path[:length] for path in paths for length in range(1, len(path))}

    def is_read(setting: _Setting) -> bool:
        tails = [setting.path[start:] for start in range(len(setting.path))]
        is_above = setting.text.startswith("{") and not ways.isdisjoint(tails)
        return is_above or any(tail[: length + 1] in paths for tail in tails for length in range(len(tail)))

    return secrets.values_as_written(setting.text for setting in _settings(file) if is_read(setting))


@lru_cache(maxsize=32)
def _settings(file: SourceFile) -> list[_Setting]:
    """By indentation alone, since the file may be broken. Only the nearest keys are kept, to bound the cost."""
    found, above = [], list[tuple[int, str]]()
    for number, line in enumerate(filter(None, map(_LINE.match, file.text.splitlines()))):
        column, text = len(line[1]), line[3].strip()
        # Each item of a list has a path of its own.
        steps = [(column - 1, f"-{number}")] * ("-" in line[1]) + [(column, line[2])] * bool(line[2])
        while steps and above and above[-1][0] >= steps[0][0]:
            above.pop()
        above += steps
        if above and not _NO_VALUE.fullmatch(re.sub(r"\s#.*", "", text).rstrip()):
            found.append(_Setting(tuple(name for _, name in above[-8:]), text))
    return found


@lru_cache(maxsize=64)
def _secret_paths(chart: Chart) -> frozenset[ValuePath]:
    files = (file for member in chart.family() for file in member.templates.values() if b"Secret" in file.data)
    paths = {path for file in files for code in _secret_code(chart, file) for path in value_paths(code)}
    return frozenset(path for path in paths if path and path[-1] not in _NAMES)


def _secret_code(chart: Chart, file: SourceFile) -> Iterator[str]:
    """The actions that may print into the data of a Secret, and those of what they include."""
    documents = (_OTHER_FIELDS.sub("", text) for text in file.text.split("\n---") if _SECRET.search(text))
    own = [action.text for text in documents for action in actions(text) if not _CONDITION.match(action.code)]
    yield from own
    if names := set(_INCLUDED.findall("\n".join(own))):
        templates = templates_of(chart)
        for called in (one for one in templates.reached_from([file]) if one.name in names):
            reached = (action for one in (called, *templates.called_by(called)) for action in one.actions)
            yield from (action.text for action in reached if not _CONDITION.match(action.code))
