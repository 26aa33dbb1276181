"""What preflight claims about the four files that users reported, put to the real tools."""

import shutil

import pytest

from tests.command import preflight, report
from tests.harness.helm import Helm

pytestmark = [pytest.mark.real, pytest.mark.shared]
LINES = {
    "ingress-nginx-4.10.0": [195, 398, 418],
    "argo-cd-7.6.0": [580, 581, 582],
    "minio-tenant-5.0.15": [504, 505, 507],
    "prometheus": [1166, 1167, 1168],
}


@pytest.mark.parametrize("release", ["2.12.3", "3.4.3"])
@pytest.mark.parametrize("name", LINES)
def test_the_reproducer_fails_and_the_fixed_file_passes(shared, repo_server, tmp_path, name, release):
    original = shared / "real/reported" / name / "values.yaml"
    copy = shutil.copyfile(original, tmp_path / "values.yaml")
    claimed = report(copy, "--argocd", release)["files"][0]["argocd"]["error"]
    bisection = preflight("bisect", copy, "--argocd", release, "--format", "json").json
    assert preflight("check", copy, "--argocd", release, "--fix").code == 0
    contents = [original.read_bytes(), bisection["reproducer"].encode(), copy.read_bytes()]

    whole, small, fixed = repo_server(release).read_files(("values.yaml", content) for content in contents)
    assert claimed.removesuffix("...'") in whole.error
    assert claimed.removesuffix("...'") in small.error
    assert (fixed.error, fixed.manifests) == (None, [])
    before, reproduced, after = Helm("3.19.0").read_many(contents)
    assert reproduced.values
    assert before.values == after.values

    pairs = zip(contents[0].splitlines(), contents[2].splitlines(), strict=True)
    assert bisection["lines"] == LINES[name]
    assert bisection["fix_lines"] == [number for number, (old, new) in enumerate(pairs, 1) if old != new]


def test_sound_charts_get_no_warning_for_values_that_nothing_reads(shared):
    findings = report(shared / "real")["findings"]
    assert {finding["severity"] for finding in findings} == {"note"}
    assert {finding["rule"] for finding in findings} >= {"values-read-as-manifest", "values-become-object"}
