"""`--since` costs what the change touches, not what the repository holds."""

import shutil

from preflight import api
from tests.servers.content import GitRepository

BITNAMI = ("bitnami/charts", "5165628ae06697f8f68a670bef7739d93c4b7f44")
CHART = "bitnami/nginx"


def with_one_file_changed(folder):
    repository = GitRepository(folder)
    repository.commit({})
    repository.git("gc", "--quiet")
    values = (folder / CHART / "values.yaml").read_text()
    repository.commit({f"{CHART}/values.yaml": f"{values}replicaCount: 2\n"})
    assert [finding.rule for finding in api.check(folder, since="HEAD^").findings] == ["duplicate-key"]
    return ["preflight", "check", str(folder), "--since", "HEAD^"]


def test_one_file_among_118_charts_takes_at_most_half_as_long_again_as_in_its_chart_alone(public_repo, race, tmp_path):
    tree = public_repo(*BITNAMI)
    assert len(list(tree.rglob("Chart.yaml"))) == 118
    shutil.copytree(tree / CHART, tmp_path / "alone" / CHART)
    best = race(7, among_all=with_one_file_changed(tree), alone=with_one_file_changed(tmp_path / "alone"))
    assert best["among_all"].seconds <= 1.5 * best["alone"].seconds
