"""The real tools still give the verdicts that are recorded for the repositories in corpus/cases/."""

import pytest

from tests.harness.cases import HELMS, RELEASES, all_cases

pytestmark = pytest.mark.real


def recorded(tool, versions):
    return [
        (case, version) for case in all_cases() for version in versions if version in (case.expected.get(tool) or {})
    ]


@pytest.mark.parametrize(("case", "release"), recorded("argocd", RELEASES), ids=str)
def test_argocd_gives_the_recorded_verdict(case, release, repo_server, tmp_path):
    assert case.observe_argocd(repo_server(release), tmp_path) == case.expected["argocd"][release]


@pytest.mark.parametrize(("case", "version"), recorded("helm", HELMS), ids=str)
def test_helm_gives_the_recorded_verdict(case, version, tmp_path):
    assert case.observe_helm(version, tmp_path) == case.expected["helm"][version]
