"""Helm loads whatever a chart's values.schema.json refers to, from any server or from this machine.

So the documents are fetched here, by the network rule, and Helm gets a chart that refers only to copies of them.
"""

from __future__ import annotations

import gzip
import io
import re
import shutil
import tarfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from preflight.fetch import urls
from preflight.files import archives
from preflight.helm.chart import MAX_NESTING
from preflight.helm.schema_references import with_references_replaced
from preflight.model import limits
from preflight.model.errors import Gap, GapReason, PreflightError, Unchecked
from preflight.render.helm.chart_files import ChartFiles
from preflight.render.job import Job
from preflight.render.tools import write_files
from preflight.system import cache

_SUBCHARTS = r"(?:charts/[^/_.][^/]*/)*"
_SCHEMA = re.compile(rf"{_SUBCHARTS}values\.schema\.json")
_ARCHIVE = re.compile(rf"{_SUBCHARTS}charts/[^/_.][^/]*\.tgz")
_GZIP = (b"\x1f\x8b", b"\xef\xbb\xbf\x1f\x8b")
_HELMS_ADDRESS = "file:///values.schema.json"
_MOST_DOCUMENTS = 200
_LARGE_ARCHIVE_BYTES = 1_000_000


class Schemas:
    """The documents that the schemas of one source refer to."""

    def __init__(self, job: Job) -> None:
        self._repositories, self._tools = job.repositories, job.tools
        self.key: list[str | bytes] = []
        """All that was fetched."""
        self._urls: dict[str, str] = {}
        self._pending: list[str] = []
        self._missing: dict[str, Gap] = {}
        self._room = limits.ARCHIVE_BYTES

    def confined(self, chart: Iterable[tuple[str, bytes]], shown: str) -> dict[str, bytes]:
        """A chart's files as Helm may have them."""
        files = dict(self._files(chart, shown, 0))
        while self._pending:
            self._copy(self._pending.pop())
        return files

    def explained(self, error: bytes) -> bytes:
        """Helm's error with URLs for the copies. Raises Unchecked if Helm needed one that could not be made."""
        for name, url in self._urls.items():
            if (gap := self._missing.get(name)) and name.encode() in error:
                raise Unchecked(f"a chart's schema refers to another that cannot be had: {gap.message}", gap.reason)
            for written in ((self._folder / name).as_uri(), str(self._folder / name)):
                error = error.replace(written.encode(), urls.redact(url).encode(errors="replace"))
        return error

    @cached_property
    def _folder(self) -> Path:
        return self._tools.new_folder()

    def _files(self, files: Iterable[tuple[str, bytes]], shown: str, depth: int) -> Iterator[tuple[str, bytes]]:
        for path, data in files:
            if _SCHEMA.fullmatch(path):
                yield path, self._schema(data, _HELMS_ADDRESS, f"{shown}/{path}")
            elif _ARCHIVE.fullmatch(path) and data.startswith(_GZIP):
                yield path, self._repacked(data, f"{shown}/{path}", depth + 1)
            else:
                yield path, data

    def _repacked(self, archive: bytes, shown: str, depth: int) -> bytes:
        """Always, since Go may find files in an odd archive that Python does not."""
        if depth > MAX_NESTING:
            raise Unchecked(f"{shown}: subcharts are nested more than {MAX_NESTING} deep", GapReason.LIMIT)
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for path, data in self._files(self._members(archive, shown), shown, depth):
                member = tarfile.TarInfo(f"chart/{path}")
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
        # Helm limits the size of a file, so a large one must not grow.
        return gzip.compress(packed.getbuffer(), 6 if len(archive) > _LARGE_ARCHIVE_BYTES else 1, mtime=0)

    def _members(self, archive: bytes, shown: str) -> Iterator[tuple[str, bytes]]:
        try:
            for path, data in archives.members(io.BytesIO(archive), shown, self._room):
                self._room -= len(data) + len(path) + tarfile.BLOCKSIZE
                if self._room < 0:
                    raise Unchecked(
                        f"{shown}: the subcharts unpack to more than the limit for one source", GapReason.LIMIT
                    )
                yield path, data
        except PreflightError as error:
            raise Unchecked(str(error)) from None

    def _schema(self, data: bytes, url: str, shown: str) -> bytes:
        try:
            return with_references_replaced(data, url, self._address_of)
        except RecursionError:
            raise Unchecked(f"{shown} is nested too deeply to be read", GapReason.LIMIT) from None
        except (ValueError, Unchecked) as error:
            raise Unchecked(f"{shown} is not given to Helm: {error}") from None

    def _address_of(self, url: str) -> str:
        name = f"{cache.key(url)}.json"
        if name not in self._urls:
            if len(self._urls) >= _MOST_DOCUMENTS:
                raise Unchecked(f"it leads to more than the limit of {_MOST_DOCUMENTS} other schemas", GapReason.LIMIT)
            self._urls[name] = url
            self._pending.append(name)
        return (self._folder / name).as_uri()

    def _copy(self, name: str) -> None:
        """One that cannot be had is left out. That matters only if Helm comes to need it."""
        url = self._urls[name]
        try:
            if not url.lower().startswith(("http://", "https://")):
                raise Unchecked(f"Helm would look for {urls.redact(url)} on this machine")
            file = self._repositories.fetched_file(url)
            self._room -= len(file.data)
            if self._room < 0:
                raise Unchecked(f"{file.path}: the schemas are larger than the limit for one source", GapReason.LIMIT)
            write_files(self._folder, [(name, self._schema(file.data, url, file.path))])
            self.key += [url, file.data]
        except PreflightError as error:
            self._missing[name] = error.gap
            self.key.append(url)


class ConfinedChart:
    """The copy that Helm runs on. The Applications of a chart share it."""

    def __init__(self, chart: ChartFiles, job: Job) -> None:
        self.schemas, self._tools = Schemas(job), job.tools
        self._files = self.schemas.confined(((path, f.data) for path, f in chart.content.items()), chart.shown(""))
        self._copy: Path | None = None
        self._copying = threading.Lock()

    def on_disk(self) -> Path:
        with self._copying:
            if self._copy is None:
                folder = self._tools.new_folder()
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                write_files(folder, self._files.items())
                self._copy = folder
        return self._copy
