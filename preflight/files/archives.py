"""Packaged charts, read by Helm's rules: plain files below one top folder, and nothing else."""

from __future__ import annotations

import errno
import gzip
import hashlib
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from preflight.files.tree import refuse_if_large
from preflight.model import limits
from preflight.model.errors import GapReason, PreflightError, Refused, Unchecked
from preflight.system import cache

_NO_CHART = "Chart.yaml file is missing"
_BAD_NAMES = (errno.EEXIST, errno.EILSEQ, errno.EINVAL, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOTDIR)


class _BoundedGzip(gzip.GzipFile):
    """Counts headers too, which tarfile reads whole however large they claim to be."""

    room: int

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0 or self.tell() + size > self.room:
            raise _too_large(self.room)
        return super().read(size)


def members(archive: Path | BinaryIO, shown: str, room: int | None = None) -> Iterator[tuple[str, bytes]]:
    """Each file's path in the chart and its content. A link is an empty file, as it is to Helm."""
    room = limits.ARCHIVE_BYTES if room is None else room
    try:
        stream = _BoundedGzip(archive) if isinstance(archive, Path) else _BoundedGzip(fileobj=archive)
        stream.room = room
        with stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            for count, member in enumerate(tar, 1):
                if count > limits.ARCHIVE_MEMBERS:
                    raise tarfile.TarError(f"it holds more than the limit of {limits.ARCHIVE_MEMBERS} files")
                if member.offset_data + member.size > room or member.issparse():
                    raise _too_large(room)
                if not member.isdir():
                    content = tar.extractfile(member) if member.isreg() else None
                    yield _path_in_chart(member.name), content.read() if content else b""
    except (tarfile.TarError, OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise Unchecked(f"{shown}: {error.strerror}", GapReason.MACHINE) from error
        raise _unusable(shown, error) from error


def top_files(archive: Path, shown: str) -> tuple[bytes, bytes | None]:
    """The chart's Chart.yaml, and its values.yaml if it has one."""
    found = {path: content for path, content in members(archive, shown) if path in ("Chart.yaml", "values.yaml")}
    if "Chart.yaml" not in found:
        raise _unusable(shown, _NO_CHART)
    refuse_if_large(max(map(len, found.values())), shown)
    return found["Chart.yaml"], found.get("values.yaml")


def unpack(archive: Path, shown: str) -> Path:
    """The chart's folder, in the cache."""

    def fill(folder: Path) -> None:
        for path, content in members(archive, shown):
            try:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
            except (OSError, ValueError, RecursionError) as error:
                is_the_disk = isinstance(error, OSError) and error.errno not in _BAD_NAMES
                raise Unchecked(
                    f"{shown}: cannot unpack {path[:100]!r}: {getattr(error, 'strerror', error)}",
                    GapReason.MACHINE if is_the_disk else GapReason.NOT_FOLLOWED,
                ) from error
        if not (folder / "Chart.yaml").is_file():
            raise _unusable(shown, _NO_CHART)

    try:
        if archive.stat().st_size > limits.ARCHIVE_BYTES:
            raise PreflightError(f"{shown}: larger than the limit of {limits.ARCHIVE_BYTES // 1_000_000} MB an archive")
        digest = digest_of(archive)
    except OSError as error:
        raise PreflightError(f"{shown}: {error.strerror}") from error
    return cache.folder("charts", cache.key(digest), fill)


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}"


def _too_large(room: int) -> tarfile.TarError:
    return tarfile.TarError(f"it unpacks to more than the limit of {room // 1_000_000} MB")


def _unusable(shown: str, cause: object) -> Refused:
    return Refused(f"{shown} is not a usable chart archive: {cause}")


def _path_in_chart(name: str) -> str:
    below_top = "/".join(name.split("\\" if "\\" in name else "/")[1:])
    path = posixpath.normpath(below_top)
    if path == "." or path.startswith(("/", "..")):
        raise tarfile.TarError(f"{name[:100]!r} lies outside the chart's folder")
    return path
