"""How a release, and the Helm in its image, read a revision."""

from __future__ import annotations

from preflight.argocd.releases import Feature, Release
from preflight.fetch.versions import Dialect


def argocd_dialect(release: Release, tag_prefix: str = "") -> Dialect:
    has_ranges = release.has(Feature.GIT_RANGES)
    return helm_dialect(release)._replace(
        each_term_refuses_prereleases=not release.has(Feature.ONE_TERM_ADMITS_PRERELEASES),
        git_has_ranges=has_ranges,
        git_version_is_range=has_ranges and not release.has(Feature.GIT_VERSION_IS_EXACT),
        tag_prefix=tag_prefix,
        range_drops_v=not release.has(Feature.RANGE_KEEPS_SPELLING),
    )


def helm_dialect(release: Release) -> Dialect:
    helm = tuple(map(int, release.helm.split(".")))
    return Dialect(each_term_refuses_prereleases=helm < (3, 19), repeats_oci_tag=helm < (3, 17))
