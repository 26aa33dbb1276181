"""Pairs of preflight and a real tool that read single files."""

from __future__ import annotations

from collections.abc import Sequence

from preflight.argocd.releases import Release
from preflight.argocd.verdicts import read_alone
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.differential.files import File
from tests.differential.outcomes import Outcome, untracked, without_nulls
from tests.harness.helm import Helm, HelmReading
from tests.harness.repo_server import RepoServer


class ArgoCdFiles:
    def __init__(self, server: RepoServer, release: Release) -> None:
        self.server, self.release = server, release
        self.name = f"Argo CD {server.version}"

    def ours(self, file: File) -> Outcome:
        read = read_alone(SourceFile(*file), self.release)
        if not read.verdict.ok:
            return Outcome(read.verdict.ok, error=read.verdict.error or "")
        return Outcome(True, [untracked(item.plain()) for item in read.objects])

    def real(self, files: Sequence[File]) -> list[Outcome]:
        return [
            Outcome(rendering.ok, list(map(untracked, rendering.manifests)), rendering.error or "")
            for rendering in self.server.read_files(files)
        ]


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
