"""Commits of public GitOps repositories, and what the real repo-server renders at each."""

import json
import os
import subprocess
from typing import NamedTuple

from preflight.argocd.scopes import BUILT_IN_CLUSTER_KINDS
from tests.builders import application


class History(NamedTuple):
    name: str
    source: dict
    """Of the root Application."""
    shared: str
    """A folder that sources read beside their own."""
    commits: str

    @property
    def urls(self):
        return f"https://github.com/{self.name}", f"git@github.com/{self.name}"

    def clone(self, folder):
        clone(self.name, folder)
        root = folder.with_name("root.yaml")
        root.write_text(application(name="root", repoURL=self.urls[0], **self.source))
        return root


GOVUK = History(
    "alphagov/govuk-helm-charts",
    {"path": "charts/app-config", "helm": {"valueFiles": ["values-integration.yaml"]}},
    "",
    "b943f25d6018 49317b935619 af8414b5a981 7b9c2625b390 f1c25f7194f1 e4524c5b796a 58f1eddbb7fe",
)
PHALANX = History(
    "lsst-sqre/phalanx",
    {"path": "environments", "helm": {"valueFiles": ["values-idfdev.yaml"]}},
    "charts",
    "8c51fd23218c 2c4d53b4ab60 1415c2406ea8 84e4d8510ae7 6bd4b1f6faac 0f6bfa431aca a4aa1d4cf57a",
)
EXAMPLES = History(
    "argoproj/argocd-example-apps",
    {"path": "apps"},
    "./",
    "0d521c6e0498 f58c7ed8cfe2 7d3261e30477 0eb6d91dbe4b 68657670d913 d7927a27b453",
)


def git(folder, *words):
    return subprocess.run(["git", *map(str, words)], cwd=folder, capture_output=True, text=True).stdout.strip()


def clone(name, folder):
    """With its whole history, and no files checked out."""
    mirrors, url = os.environ.get("PREFLIGHT_BENCH_REPOS"), f"https://github.com/{name}"
    origin = f"{mirrors}/{name.replace('/', '+')}/repo" if mirrors else url
    git(folder.parent, "clone", "--quiet", "--shared", "--no-checkout", origin, folder)
    git(folder, "remote", "set-url", "origin", url)


class RealEstate:
    """Follows a root Application with the repo-server alone. Nothing of preflight decides what is rendered."""

    def __init__(self, history, folder, server):
        self.history, self.folder, self.server = history, folder, server
        self._known = {}
        # The server would run out of time over the whole history, so it gets each commit without its parents.
        self._store = folder.with_name("store")
        git(folder, "init", "--bare", self._store)
        (self._store / "objects/info/alternates").write_text(f"{folder}/.git/objects\n")

    def at(self, commit, root):
        """The objects of each Application by their keys, or None where it fails or needs the network."""
        author = ("-c", "user.name=preflight", "-c", "user.email=preflight@example.com")
        git(
            self._store,
            "branch",
            f"at-{commit}",
            git(self._store, *author, "commit-tree", "-m", commit, f"{commit}^{{tree}}"),
        )
        found, waiting = {}, [root]
        for one in waiting:
            objects = found[one["metadata"]["name"]] = self._objects(commit, one)
            children = (it for it in (objects or {}).values() if it["apiVersion"].startswith("argoproj.io/"))
            waiting += [it for it in children if it["kind"] == "Application"]
        assert found[root["metadata"]["name"]], commit
        return found

    def _objects(self, commit, one):
        source = one["spec"].get("source") or {}
        if source.get("repoURL", "").removesuffix(".git") not in self.history.urls or "plugin" in source:
            return None
        folders = [
            git(self.folder, "rev-parse", f"{commit}:{it}") for it in (source["path"], self.history.shared) if it
        ]
        key = json.dumps([one, folders])
        if key not in self._known:
            pinned = one | {"spec": one["spec"] | {"source": source | {"targetRevision": f"at-{commit}"}}}
            real = self.server.render(pinned, {source["repoURL"]: self._store.as_uri()})
            namespace = one["spec"]["destination"].get("namespace", "")
            self._known[key] = {_key(it, namespace): _untracked(it) for it in real.manifests} if real.ok else None
        return self._known[key]


def _key(item, namespace):
    kind, metadata = (item["apiVersion"].rpartition("/")[0], item["kind"]), item["metadata"]
    namespace = "" if kind in BUILT_IN_CLUSTER_KINDS else metadata.get("namespace") or namespace
    return *kind, namespace, metadata.get("name") or metadata["generateName"]


def _untracked(item):
    (item["metadata"].get("annotations") or {}).pop("argocd.argoproj.io/tracking-id", None)
    if not item["metadata"].get("annotations"):
        item["metadata"].pop("annotations", None)
    return item
