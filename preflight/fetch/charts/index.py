"""A chart repository's index.yaml. It can be tens of MB, so only the charts that are asked for are parsed."""

from __future__ import annotations

import hashlib
import json
import mmap
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from preflight.model.errors import Refused

_ENTRIES = re.compile(rb"^entries:[ \t]*\r?$", re.MULTILINE)
_TOP_LEVEL = re.compile(rb"\n[^\s#]")
_CHART_LEVEL = re.compile(rb"\n  (?=[^\s#-])")
_CHART_NAME = re.compile(rb"\n  (\"?)([\w.-]+)\1:")
_KEPT = ("version", "urls", "digest")
_DEEPEST = 100


class Published(NamedTuple):
    version: str
    url: str
    digest: str | None


class ChartIndex:
    def __init__(self, file: Path, shown: str) -> None:
        self.shown = shown
        if not file.stat().st_size:
            raise self._invalid()
        with file.open("rb") as stream:
            self._data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self._sections = self._find_sections()

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._data).hexdigest()

    def names(self) -> list[str]:
        return sorted(self._sections or self._whole)

    def releases(self, name: str) -> list[Published]:
        entries = self._entries(name)
        usable = [entry for entry in entries if _is_usable(entry)] if isinstance(entries, list) else []
        return [Published(str(entry["version"]), str(entry["urls"][0]), _digest(entry)) for entry in usable]

    def _entries(self, name: str) -> object:
        if not self._sections:
            return self._whole.get(name)
        if name not in self._sections:
            return None
        try:
            return _load(b"entries:" + self._data[self._sections[name]])["entries"][name]
        except (YAMLError, LookupError, TypeError):
            # For one, an alias of something in another chart's section.
            return self._whole.get(name)

    def _find_sections(self) -> dict[str, slice]:
        """Each chart's bytes, if the file is laid out as `helm repo index` does it."""
        heading = _ENTRIES.search(self._data)
        if not heading:
            return {}
        following = _TOP_LEVEL.search(self._data, heading.end())
        end = following.start() + 1 if following else len(self._data)
        starts = [match.start() for match in _CHART_LEVEL.finditer(self._data, heading.end(), end)]
        sections = {}
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            name = _CHART_NAME.match(self._data, start)
            if not name:
                return {}
            sections[name[2].decode()] = slice(start, stop)
        return sections

    @cached_property
    def _whole(self) -> dict[str, object]:
        data = self._data[:]
        try:
            index = json.loads(data) if data.startswith(b"{") else _load(data)
            return dict(index["entries"] or {})
        except (YAMLError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise self._invalid() from error

    def _invalid(self) -> Refused:
        return Refused(f"{self.shown} is not the index of a chart repository")


def _is_usable(entry: object) -> bool:
    return (
        isinstance(entry, dict) and "version" in entry and isinstance(entry.get("urls"), list) and entry["urls"] != []
    )


def _digest(entry: dict[str, Any]) -> str | None:
    digest = str(entry.get("digest", "")).lower().removeprefix("sha256:")
    return f"sha256:{digest}" if re.fullmatch("[0-9a-f]{64}", digest) else None


def _load(data: bytes) -> Any:
    stream = iter(YAML(typ="safe").parse(data))
    root = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    return _build(root, stream, {}, 0) if root else None


def _build(event: events.NodeEvent, stream: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """Strings, lists and dictionaries. Of a release, at depth 3, only what a download needs is kept."""
    if isinstance(event, events.AliasEvent):
        return anchors[event.anchor]
    if depth > _DEEPEST:
        raise YAMLError("nested too deeply")
    value: Any = []
    if isinstance(event, events.ScalarEvent):
        value = event.value
    else:
        while not isinstance(child := next(stream), events.CollectionEndEvent):
            value.append(_build(child, stream, anchors, depth + 1))
    if isinstance(event, events.MappingStartEvent):
        value = {key: item for key, item in zip(value[::2], value[1::2], strict=True) if depth != 3 or key in _KEPT}
    if event.anchor:
        anchors[event.anchor] = value
    return value
