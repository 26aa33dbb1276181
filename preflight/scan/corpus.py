"""The list of sources to scan."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from preflight.fetch import urls
from preflight.fetch.targets import split_ref
from preflight.files.tree import read_file
from preflight.model.errors import PreflightError
from preflight.model.words import did_you_mean
from preflight.scan.records import SourceId

_KINDS = {"url": str, "ref": str, "charts": list, "paths": list, "releases": int}
_DESCRIPTIONS = {str: "a string", list: "a list of strings", int: "a whole number from 1"}


class Source(NamedTuple):
    url: str
    """As written, so possibly with credentials."""
    ref: str | None = None
    charts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    releases: int = 1
    base: Path = Path()
    """What a relative path starts from."""

    @property
    def id(self) -> SourceId:
        return SourceId(urls.redact(self.url), self.ref)

    @property
    def address(self) -> str:
        is_path = "://" not in self.url and urls.parse(self.url).scheme == "file"
        return (self.base / self.url).absolute().as_uri() if is_path else self.url

    def wants_chart(self, name: str) -> bool:
        return not self.charts or any(fnmatchcase(name, pattern) for pattern in self.charts)

    def wants_folder(self, folder: str) -> bool:
        """A `*` stands for no slash."""
        parts, patterns = PurePosixPath(folder).parts, [PurePosixPath(pattern).parts for pattern in self.paths]
        return not patterns or any(len(each) == len(parts) and all(map(fnmatchcase, parts, each)) for each in patterns)


def bundled_corpus() -> Path:
    """A wheel has the list beside this module, and a checkout has it in corpus/."""
    installed = Path(__file__).with_name("charts.toml")
    return installed if installed.is_file() else Path(__file__).parents[2] / "corpus/charts.toml"


def read_corpus(path: Path, releases: int = 1) -> list[Source]:
    """The sources in the order of their ids. `releases` is for those that do not say."""
    try:
        document = tomllib.loads(read_file(path, str(path)).text)
    except (ValueError, RecursionError) as error:
        raise PreflightError(f"{path}: not valid TOML: {error}") from error
    _refuse_unknown_keys(document, ["source"], str(path))
    tables = document.get("source")
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise PreflightError(f"{path}: no sources; write a [[source]] table with a url for each")
    sources = [
        _source({"releases": releases, **table}, f"{path}: source {number}", path.parent)
        for number, table in enumerate(tables, 1)
    ]
    repeated, count = Counter(source.id for source in sources).most_common(1)[0]
    if count > 1:
        raise PreflightError(f"{path}: {repeated} is listed {count} times; join them in one [[source]]")
    return sorted(sources, key=lambda source: source.id.order)


def _source(table: dict[str, Any], where: str, base: Path) -> Source:
    _refuse_unknown_keys(table, list(_KINDS), where)
    for key, value in table.items():
        kind = _KINDS[key]
        is_sound = type(value) is kind and (not isinstance(value, int) or value > 0)
        if not is_sound or (kind is list and not all(isinstance(item, str) for item in value)):
            raise PreflightError(f"{where}: {key} must be {_DESCRIPTIONS[kind]}")
    url = table.get("url", "").strip()
    if not urls.parse(url).scheme:
        raise PreflightError(f"{where}: {urls.redact(url)!r} is not a URL" if url else f"{where}: url is missing")
    charts, paths = tuple(table.get("charts", ())), tuple(table.get("paths", ()))
    url, ref = _split(url)
    if ref and table.get("ref"):
        raise PreflightError(f"{where}: the url ends in a ref, and ref gives another")
    return Source(url, ref or table.get("ref") or None, charts, paths, table["releases"], base)


def _split(url: str) -> tuple[str, str]:
    """`URL@REF` and `oci://HOST/CHART:TAG`, as `check` takes them."""
    if tagged := re.fullmatch(r"(oci://.+/[^/:@]+):([^/@]+)", url):
        return tagged[1], tagged[2]
    return (url, "") if "://" not in url and urls.parse(url).scheme == "file" else split_ref(url)


def _refuse_unknown_keys(table: dict[str, Any], known: list[str], where: str) -> None:
    for key in table:
        if key not in known:
            hint = did_you_mean(key, known) or f"; the keys are {', '.join(known)}"
            raise PreflightError(f"{where}: unknown key {key!r}{hint}")
