"""`--since` costs what the change touches, not what the repository holds."""

import shutil

import pytest

from benchmarks.gitops import BITNAMI
from preflight import api
from tests.builders import REPO_URL, application, write
from tests.servers.content import GitRepository

CHART = "bitnami/nginx"


def with_one_file_changed(folder, has_applications):
    charts = [chart.parent.relative_to(folder) for chart in folder.glob("*/*/Chart.yaml")]
    # Its one dependency is vendored, so that the changed chart renders with no network.
    shutil.copytree(folder / "bitnami/common", folder / CHART / "charts/common")
    if has_applications:
        write(folder, {f"apps/{chart.name}.yaml": application(name=chart.name, path=str(chart)) for chart in charts})
    repository = GitRepository(folder)
    repository.git("remote", "add", "origin", REPO_URL)
    repository.commit({})
    repository.git("gc", "--quiet")
    values = (folder / CHART / "values.yaml").read_text()
    repository.commit({f"{CHART}/values.yaml": f"{values}replicaCount: 2\n"})
    result = api.check(folder, since="HEAD^", offline=True, stage="render")
    assert [finding.rule for finding in result.findings] == ["duplicate-key"]
    assert ("nginx", "ok") in [(one.name, one.status) for one in result.applications]
    return ["preflight", "check", str(folder), "--since", "HEAD^", "--offline", "--stage", "render"]


@pytest.mark.usefixtures("helm_on_path")
@pytest.mark.parametrize("has_applications", [False, True], ids=["charts", "applications"])
def test_one_among_118_takes_at_most_half_as_long_again_as_alone(public_repo, race, tmp_path, has_applications):
    tree = public_repo(*BITNAMI)
    assert len(list(tree.rglob("Chart.yaml"))) == 118
    for chart in (CHART, "bitnami/common"):
        shutil.copytree(tree / chart, tmp_path / "alone" / chart)
    among_all, alone = (with_one_file_changed(folder, has_applications) for folder in (tree, tmp_path / "alone"))
    best = race(7, among_all=among_all, alone=alone)
    assert best["among_all"].seconds <= 1.5 * best["alone"].seconds
