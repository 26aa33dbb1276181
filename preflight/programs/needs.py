"""The four programs, those that the user named, which version is wanted, and how near another comes."""

from __future__ import annotations

import re
from typing import NamedTuple

from preflight.argocd.releases import Release


class Tool(NamedTuple):
    name: str
    """Of its file, and of its flag."""
    title: str
    package: str
    """On conda-forge."""
    version_argument: str


HELM = Tool("helm", "Helm", "kubernetes-helm", "version")
KUSTOMIZE = Tool("kustomize", "Kustomize", "kustomize", "version")
API_SERVER = Tool("kube-apiserver", "kube-apiserver", "kubernetes-server", "--version")
ETCD = Tool("etcd", "etcd", "etcd", "--version")
TOOLS = (HELM, KUSTOMIZE, API_SERVER, ETCD)


class Given(NamedTuple):
    """What the user named. None of it may come from a repository."""

    helm: tuple[str, ...] = ()
    """One for each major version."""
    kustomize: str | None = None
    api_server: str | None = None
    etcd: str | None = None
    helm_mirror: str | None = None
    """A server of Helm's release archives, which is asked for the very Helm that Argo CD bundles."""

    def paths(self, tool: Tool) -> tuple[str, ...]:
        single = {KUSTOMIZE: self.kustomize, API_SERVER: self.api_server, ETCD: self.etcd}.get(tool)
        return self.helm if tool is HELM else (single,) if single else ()


class Program(NamedTuple):
    path: str
    version: str

    @property
    def major(self) -> int:
        return numbers(self.version)[0]


class Need(NamedTuple):
    tool: Tool
    version: str
    reason: str
    """Why this version, as the start of a sentence."""
    use: str
    """What was done with the program, up to its name."""
    oldest: str | None = None
    """If it is set, any version from this one on fits."""

    def fits(self, version: str) -> bool:
        """Patch releases count as the same."""
        return numbers(version) >= numbers(self.oldest) if self.oldest else self.distance(version) == 0

    def distance(self, version: str) -> int:
        """In minor versions. Another major version is further than any of them."""
        return abs(_line(version) - _line(self.version))

    def rank(self, version: str) -> tuple[int, int, int, int]:
        """Lowest for the nearest. Of two that are as near, the newer is taken."""
        patch = numbers(version)[2]
        apart = 0 if self.distance(version) else abs(patch - numbers(self.version)[2])
        return self.distance(version), -_line(version), apart, -patch


def helm_of(release: Release) -> Need:
    return Need(HELM, release.helm, f"Argo CD {release} bundles Helm {release.helm}", "charts were rendered with")


def kustomize_of(release: Release) -> Need:
    reason = f"Argo CD {release} bundles Kustomize {release.kustomize}"
    return Need(KUSTOMIZE, release.kustomize, reason, "kustomizations were built with")


def api_server_of(kube_version: str | None) -> Need:
    if kube_version is None:
        return NEWEST_API_SERVER
    return Need(API_SERVER, kube_version, f"the cluster runs Kubernetes {kube_version}", "objects were sent to")


# An old server would call new fields unknown.
NEWEST_API_SERVER = Need(
    API_SERVER, "1.499", "with no kube-version, a recent Kubernetes is assumed", "objects were sent to", "1.30"
)
# etcd only stores, so any that works gives the same verdicts.
ANY_ETCD = Need(ETCD, "3.5.99", "kube-apiserver needs etcd 3.4 or later", "it was started on", "3.4")


def numbers(version: str) -> tuple[int, int, int]:
    """Of `1.33`, `3.19.4` or `v1.33.4-gke.100`."""
    match = re.match(r"v?(\d+)\.(\d+)(?:\.(\d+))?", version)
    assert match, version
    return int(match[1]), int(match[2]), int(match[3] or 0)


def _line(version: str) -> int:
    major, minor, _ = numbers(version)
    return major * 1000 + minor
