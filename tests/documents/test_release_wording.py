"""Errors of releases that have no build to run, as their source words them."""

import pytest

from preflight.argocd.releases import Tracking, find_release
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.model.files import SourceFile

OUTER = "failed to set app instance tracking info on manifest: "
LABEL = f"{OUTER}failed to set app instance label: failed to get labels from target object /v1, Kind=A /b: "
EARLIER = "failed to get annotations from target object /v1, Kind=A /b: "
LATER = "failed to get annotations for /v1, Kind=A /b: "


@pytest.mark.parametrize(
    ("version", "field", "prefix", "names_key"),
    [
        ("2.8", "labels", "", False),
        ("2.9", "labels", LABEL, False),
        ("2.12.0", "labels", LABEL, True),
        ("3.5", "labels", LABEL, True),
        ("2.8", "annotations", EARLIER, False),
        ("2.11.11", "annotations", OUTER + EARLIER, False),
        ("2.11.12", "annotations", OUTER + LATER, False),
        ("2.12.6", "annotations", OUTER + EARLIER, True),
        ("2.12.7", "annotations", OUTER + LATER, True),
        ("3.5", "annotations", OUTER + LATER, True),
    ],
)
def test_tracking_errors(version, field, prefix, names_key):
    file = SourceFile("a.yaml", f"apiVersion: v1\nkind: A\nmetadata: {{name: b, {field}: {{c: 1}}}}\n".encode())
    what = 'value in the map under key "c"' if names_key else "key in the map"
    detail = f".metadata.{field} accessor error: contains non-string {what}: 1 is of the type int64, expected string"
    assert argocd_verdict(file, find_release(version), Tracking.BOTH).error == prefix + detail


@pytest.mark.parametrize(("version", "is_nil"), [("2.8", True), ("3.0", True), ("3.1.0", False), ("3.5", False)])
def test_the_cause_is_hidden_before_3_1(version, is_nil):
    file = SourceFile("values.yaml", b"a: 1 # apiVersion: kind: metadata:\n")
    assert (argocd_verdict(file, find_release(version)).error == 'Failed to unmarshal "values.yaml": <nil>') == is_nil
