"""preflight and a real repo-server, rendering the same Applications from the same repository."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from preflight.argocd.application import Application
from preflight.argocd.releases import Release
from preflight.argocd.repo_server.helm_command import INLINE_FILE
from preflight.documents.errors import LEFT_OUT
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.builders import REPO_URL
from tests.differential.files import File
from tests.differential.outcomes import Outcome, untracked
from tests.differential.repository import write_repository
from tests.harness.cases import helm
from tests.harness.repo_server import RepoServer
from tests.render.walking import walk


class ArgoCdApplications:
    """Kustomize must be on PATH."""

    def __init__(self, server: RepoServer, release: Release, scratch: Path) -> None:
        self.server, self.name = server, f"Argo CD {server.version}"
        self._url = server.commit(write_repository(scratch))
        self._walk = walk(scratch, str(release), helm_binaries=(str(server.helm),))

    def ours(self, file: File) -> Outcome:
        node = read_values(SourceFile(*file), 3).values
        if node is None:
            return Outcome(None)
        rendered = self._walk.render(Application(node))
        if rendered.refusal or (rendered.gap and not rendered.failure):
            # A refusal comes from the API server or the controller, so the repo-server cannot confirm it.
            return Outcome(None, error=rendered.refusal.error if rendered.refusal else rendered.gap.message)
        if rendered.failure:
            return Outcome(False, error=f"{LEFT_OUT}{rendered.failure.error}{LEFT_OUT}")
        return Outcome(True, [untracked(item.plain()) for item in rendered.objects])

    def real(self, files: Sequence[File]) -> list[Outcome]:
        return [self._render(reading.values) for reading in helm().read_many([file.content for file in files])]

    def _render(self, application: Any) -> Outcome:
        rendering = self.server.render(application, {REPO_URL: self._url})
        error = (rendering.error or "").replace("<path to cached source>/", "").replace("<tmp>", INLINE_FILE)
        return Outcome(rendering.ok, list(map(untracked, rendering.manifests)), error)
