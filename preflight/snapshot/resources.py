"""What a source produces. Nodes take fifteen times the room of their text, so only JSON is kept."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from preflight.argocd.repo_server.manifests import FileDecoding
from preflight.documents.nodes import Mapping
from preflight.model.files import SourceFile
from preflight.model.keys import ObjectKey


class Resource(NamedTuple):
    """One object, before tracking is added."""

    key: ObjectKey
    api_version: str
    json: str
    source: int
    """Which of the Application's sources made it."""
    position: int
    """Its place among the objects of that source."""

    @property
    def body(self) -> dict[str, Any]:
        """A fresh copy."""
        body: dict[str, Any] = json.loads(self.json)
        return body


@dataclass(frozen=True)
class DirectoryFile:
    """A file that a directory source reads."""

    path: str
    """Relative to the source's folder, as `include` and `exclude` see it."""
    file: SourceFile
    decoding: FileDecoding


class Decoded(NamedTuple):
    objects: tuple[Mapping, ...] = ()
    directory_files: tuple[DirectoryFile, ...] = ()


class Output:
    """The nodes of a source's objects. With `decode` they can be dropped, and are made again when asked for."""

    def __init__(self, decoded: Decoded | None = None, decode: Callable[[], Decoded] | None = None) -> None:
        self._decoded, self._decode = decoded, decode
        self._decoding = threading.Lock()

    def get(self) -> Decoded:
        with self._decoding:
            if self._decoded is None:
                self._decoded = self._decode() if self._decode else Decoded()
            return self._decoded

    def drop(self) -> None:
        if self._decode:
            with self._decoding:
                self._decoded = None
