"""The verdict of Argo CD on one file that is alone in a directory source."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from preflight.argocd.failures import Failed
from preflight.argocd.releases import Release, Tracking
from preflight.argocd.repo_server.manifests import FileDecoding, decode_file, is_manifest_name
from preflight.argocd.repo_server.tracking import flatten, tracking_errors
from preflight.documents.nodes import Mapping
from preflight.model.files import Location, SourceFile
from preflight.model.results import Verdict

COMBINED_BYTES = 10_000_000
"""The default limit on all the files of a directory source."""
TOO_LARGE = "failed to get potentially valid manifests: exceeded max combined manifest file size"
STANDARD_INPUT = "<stdin>"


class LoneFile(NamedTuple):
    verdict: Verdict
    decoding: FileDecoding
    objects: list[Mapping]
    fault: Location | None = None


def argocd_verdict(file: SourceFile, release: Release, tracking: Tracking | None = None) -> Verdict:
    return read_alone(file, release, tracking).verdict


def read_alone(file: SourceFile, release: Release, tracking: Tracking | None = None) -> LoneFile:
    name = "values.yaml" if file.path == STANDARD_INPUT else posixpath.basename(file.path)
    unread = FileDecoding([], skipped=True)
    if not is_manifest_name(name):
        return LoneFile(Verdict(True, objects=0), unread, [])
    if name.endswith(".jsonnet"):
        return LoneFile(Verdict(None, "Jsonnet is evaluated only for an Application: use --app"), unread, [])
    decoding = decode_file(file, name, release)
    if len(file.data) > COMBINED_BYTES and not decoding.skipped:
        return LoneFile(Verdict(False, TOO_LARGE), unread, [], file.at(1))
    if decoding.error:
        return LoneFile(
            Verdict(False, decoding.error), decoding, [], decoding.cause.location if decoding.cause else None
        )
    try:
        objects = flatten(decoding.objects)
        failure = next(tracking_errors(objects, release, tracking or release.default_tracking), None)
    except Failed as failed:
        failure = failed.failure
    if failure:
        return LoneFile(Verdict(False, failure.error), decoding, decoding.objects, failure.location)
    return LoneFile(Verdict(True, objects=len(objects)), decoding, objects)
