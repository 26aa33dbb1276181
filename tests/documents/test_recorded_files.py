"""The two readers against the real verdicts in corpus/cases/files.jsonl."""

import pytest

from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from tests.differential.outcomes import Outcome, difference
from tests.harness.cases import HELMS, RELEASES
from tests.harness.file_cases import content_of, file_cases, observe_argocd, observe_helm

CASES = file_cases()
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def recorded(verdict, content):
    return Outcome(verdict["ok"], verdict.get(content), verdict.get("error", ""))


@each_case
def test_helm_reader(case):
    assert set(case["helm"]) == set(HELMS[1:])
    for version, real in case["helm"].items():
        values, error, *_ = read_values(SourceFile(case["file"], content_of(case)), int(version[0]))
        ours = Outcome(error is None, values and values.plain(), str(error))
        assert difference(ours, recorded(real, "values")) is None, (version, ours, real)


@each_case
def test_argocd_reader(case):
    assert set(case["argocd"]) == set(RELEASES)
    for version, real in case["argocd"].items():
        verdict = argocd_verdict(SourceFile(case["file"], content_of(case)), find_release(version))
        ours = Outcome(verdict.ok, verdict.objects, verdict.error)
        assert difference(ours, recorded(real, "objects")) is None, (version, ours, real)


@pytest.mark.real
@pytest.mark.parametrize("release", RELEASES)
def test_argocd_gives_the_recorded_verdicts(release, repo_server):
    assert observe_argocd(CASES, repo_server(release)) == [case["argocd"][release] for case in CASES]


@pytest.mark.real
@pytest.mark.parametrize("version", HELMS[1:])
def test_helm_gives_the_recorded_verdicts(version):
    assert observe_helm(CASES, version) == [case["helm"][version] for case in CASES]
