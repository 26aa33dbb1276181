"""Checking and bisecting values files, beside the tools that people use for that today."""

import shutil

import pytest

from benchmarks.gitops import BITNAMI
from tests.harness.tools import program

THREE_GREPS = '#!/bin/sh\ngrep -q apiVersion: "$1" && grep -q kind: "$1" && grep -q metadata: "$1"\n'


@pytest.fixture(scope="module")
def folder(public_repo, tmp_path_factory):
    """The values.yaml of each Bitnami chart, without the chart."""
    copies = tmp_path_factory.mktemp("values")
    for values in public_repo(*BITNAMI).glob("*/*/values.yaml"):
        (copies / values.parent.name).mkdir()
        shutil.copy(values, copies / values.parent.name)
    return copies


@pytest.fixture(scope="module")
def chart(public_repo):
    return public_repo("kubernetes/ingress-nginx", "helm-chart-4.10.0") / "charts/ingress-nginx"


def test_a_tree_is_20_times_as_fast_as_yamllint(race, folder):
    cost = race(2, preflight=["preflight", "check", folder], yamllint=["yamllint", folder])
    assert cost["yamllint"].seconds >= 20 * cost["preflight"].seconds
    assert cost["preflight"].megabytes < 150


def test_one_file_is_no_slower_than_helm_lint(race, chart, tmp_path):
    values = shutil.copy(chart / "values.yaml", tmp_path)
    cost = race(20, preflight=["preflight", "check", values], helm=[program("helm"), "lint", chart])
    assert cost["preflight"].seconds <= cost["helm"].seconds


def test_bisect_is_4_times_as_fast_as_picire(race, chart, tmp_path):
    values, script = shutil.copy(chart / "values.yaml", tmp_path), tmp_path / "greps.sh"
    script.write_text(THREE_GREPS)
    script.chmod(0o755)
    picire = ["picire", "--input", values, "--test", script, "--out", "reduced", "--quiet"]
    cost = race(5, preflight=["preflight", "bisect", values], picire=picire)
    assert cost["picire"].seconds >= 4 * cost["preflight"].seconds


@pytest.mark.parametrize("command", ["check", "bisect"])
def test_ten_times_the_file_costs_at_most_twelve_times_the_time(race, tmp_path, command):
    def values(services):
        blocks = [f"service{n}:\n  # How many pods\n  replicas: {n % 7}\n  ports: [80, 443]\n" for n in range(services)]
        for tenth, line in ((1, "  kind: Job\n"), (5, "  apiVersion: v1\n"), (9, "  # metadata:\n")):
            blocks[services * tenth // 10] += line
        (tmp_path / f"values-{services}.yaml").write_text("".join(blocks))
        return ["preflight", command, tmp_path / f"values-{services}.yaml"]

    cost = race(3, small=values(1_000), large=values(10_000))
    assert cost["large"].seconds <= 12 * cost["small"].seconds


def test_a_tree_takes_at_most_three_times_as_long_as_in_a_running_repo_server(race, folder, repo_server):
    server = repo_server()
    files = [(path.name, path.read_bytes()) for path in folder.rglob("*.yaml")]
    cost = race(3, preflight=["preflight", "check", folder], repo_server=lambda: server.read_files(files))
    assert cost["preflight"].seconds <= 3 * cost["repo_server"].seconds
