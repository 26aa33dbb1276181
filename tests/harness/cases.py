"""The repositories in corpus/cases/, and what the real tools make of them."""

from __future__ import annotations

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tests.builders import REPO_URL
from tests.harness.helm import Helm

if TYPE_CHECKING:
    from tests.harness.repo_server import RepoServer

CASES = Path(__file__).resolve().parents[2] / "corpus" / "cases"
RELEASES = ("2.12.3", "3.1.9", "3.4.3")
HELMS = ("3.14.4", "3.19.0", "4.2.0")
_TRACKING = (("labels", "app.kubernetes.io/instance"), ("annotations", "argocd.argoproj.io/tracking-id"))

helm = cache(Helm)


@dataclass(frozen=True)
class Case:
    folder: Path

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def expected(self) -> dict[str, Any]:
        return json.loads((self.folder / "expected.json").read_bytes())

    def copy_to(self, folder: Path) -> Path:
        """Lay out the repository of the case: its files and symlinks, without what describes it."""
        left_out = shutil.ignore_patterns("expected.json", "plain-helm.yaml")
        shutil.copytree(self.folder, folder, ignore=left_out, symlinks=True, dirs_exist_ok=True)
        for name, target in self.expected.get("symlinks", {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
        return folder

    def applications(self) -> list[dict[str, Any]]:
        """The Applications in app.yaml, read by real Helm, whose YAML library is that of kubectl."""
        path = self.folder / "app.yaml"
        return [item for item in documents(path.read_bytes() if path.exists() else b"") if _is_application(item)]

    def observe_argocd(self, server: RepoServer, scratch: Path) -> dict[str, Any]:
        from tests.harness.repo_server import Cluster

        url = server.commit(self.copy_to(scratch))
        observed: dict[str, Any] = {"ok": True, "types": [], "resources": []}
        cluster = Cluster(kustomize_options=self.expected.get("kustomize_options", ""))
        for application in self.applications():
            rendering = server.render(application, {REPO_URL: url}, cluster)
            if not rendering.ok:
                return {"ok": False, "error": rendering.error.replace(url, REPO_URL)}
            observed["types"] += rendering.types
            observed["resources"] += [self._summary(_untracked(item, application)) for item in rendering.manifests]
        return observed

    def observe_helm(self, version: str, scratch: Path) -> dict[str, Any]:
        self.copy_to(scratch)
        if (self.folder / "plain-helm.yaml").exists():
            shutil.copy(self.folder / "plain-helm.yaml", scratch)
        done = helm(version).run(shlex.split(self.expected["helm"]["command"])[1:], scratch)
        if done.returncode:
            return {"ok": False, "error": done.stderr.strip().replace(str(scratch), ".")}
        return {"ok": True, "resources": [self._summary(item) for item in documents(done.stdout.encode())]}

    def _summary(self, manifest: dict[str, Any]) -> dict[str, Any]:
        """An object's name, labels and annotations, and the data in which the charts of the cases show their values."""
        metadata = manifest.get("metadata") or {}
        summary = {"resource": f"{manifest.get('kind', '')}/{metadata.get('name', '')}"}
        if self.expected.get("varies"):
            return summary
        summary |= manifest.get("data") or {}
        if isinstance(summary.get("values"), str) and summary["values"].startswith('{"'):
            summary["values"] = json.loads(summary["values"])
        if manifest.get("kind") == "ApplicationSet":
            summary["template_name"] = manifest["spec"]["template"]["metadata"].get("name")
        return summary | {key: metadata[key] for key in ("labels", "annotations") if metadata.get(key)}


def all_cases() -> list[Case]:
    return [Case(path.parent) for path in sorted(CASES.glob("*/expected.json"))]


def documents(content: bytes) -> list[dict[str, Any]]:
    return [reading.values for reading in helm().read_many(re.split(rb"(?m)^---\s*$", content)) if reading.values]


def _is_application(document: dict[str, Any]) -> bool:
    return document.get("kind") == "Application"


def _untracked(manifest: dict[str, Any], application: dict[str, Any]) -> dict[str, Any]:
    """Without what tracking adds, unless it may have replaced a label that holds a Helm release's name."""
    if (application["spec"].get("source", {}).get("helm") or {}).get("releaseName"):
        return manifest
    for field, key in _TRACKING:
        entries = (manifest.get("metadata") or {}).get(field)
        if isinstance(entries, dict) and str(entries.get(key)).partition(":")[0] == application["metadata"]["name"]:
            del entries[key]
    return manifest
