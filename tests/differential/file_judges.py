"""Pairs of preflight and a real tool that read single files."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache

from preflight.argocd.releases import Release
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.differential.files import File
from tests.differential.outcomes import Outcome, untracked, without_nulls
from tests.harness.helm import Helm, HelmReading
from tests.harness.repo_server import RepoServer

_FOLDER_SIZE = 50
_DIVIDER = {"kind": "EndOfFile"}


class ArgoCdFiles:
    def __init__(self, server: RepoServer, release: Release) -> None:
        self.server, self.release = server, release
        self.name = f"Argo CD {server.version}"
        self.ours = lru_cache(maxsize=2000)(self._ours)

    def _ours(self, file: File) -> Outcome:
        read = read_alone(SourceFile(*file), self.release)
        if not read.verdict.ok:
            return Outcome(read.verdict.ok, error=read.verdict.error or "")
        return Outcome(True, [untracked(item.plain()) for item in read.objects])

    def real(self, files: Sequence[File]) -> list[Outcome]:
        """Files that should pass share a folder, which is cheaper. If a folder fails, each is asked about alone."""
        hopeful = [number for number, file in enumerate(files) if self.ours(file).ok]
        groups = [hopeful[first : first + _FOLDER_SIZE] for first in range(0, len(hopeful), _FOLDER_SIZE)]
        folders = ((_folder([files[number] for number in group]), None) for group in groups)
        outcomes: dict[int, Outcome] = {}
        for group, rendering in zip(groups, self.server.read_folders(folders), strict=True):
            objects = iter(map(untracked, rendering.manifests))
            for number in group if rendering.ok else ():
                outcomes[number] = Outcome(True, list(iter(objects.__next__, _DIVIDER)))
        rest = [number for number in range(len(files)) if number not in outcomes]
        for number, rendering in zip(rest, self.server.read_files(files[number] for number in rest), strict=True):
            outcomes[number] = Outcome(rendering.ok, list(map(untracked, rendering.manifests)), rendering.error or "")
        return [outcomes[number] for number in range(len(files))]


def _folder(files: Sequence[File]) -> dict[str, bytes]:
    """Argo CD reads files in the order of their names, so a divider follows the objects of each."""
    folder = {f"{number:03}-{file.name}": file.content for number, file in enumerate(files)}
    return folder | {f"{number:03}~.json": json.dumps(_DIVIDER).encode() for number in range(len(files))}


class HelmFiles:
    """Many files in one run of Helm, which in Helm 4 hides the keys whose value is null."""

    def __init__(self, helm: Helm) -> None:
        self.helm = helm
        self.name = f"Helm {helm.version}"

    def ours(self, file: File) -> Outcome:
        reading = read_values(SourceFile(*file), self.helm.major)
        if reading.values is None:
            return Outcome(False, error=str(reading.error))
        return Outcome(True, self._visible(reading.values.plain()))

    def real(self, files: Sequence[File]) -> list[Outcome]:
        readings = self._read([file.content for file in files])
        return [Outcome(reading.ok, self._visible(reading.values), reading.error or "") for reading in readings]

    def _read(self, contents: list[bytes]) -> list[HelmReading]:
        return self.helm.read_many(contents)

    def _visible(self, values: object) -> object:
        return without_nulls(values) if self.helm.major > 3 else values


class HelmFilesOneByOne(HelmFiles):
    """A run of `helm template -f` for each file: slow, but it hides nothing."""

    def __init__(self, helm: Helm) -> None:
        super().__init__(helm)
        self.name += " -f"

    def _read(self, contents: list[bytes]) -> list[HelmReading]:
        return list(map(self.helm.read, contents))

    def _visible(self, values: object) -> object:
        return values
