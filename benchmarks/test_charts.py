"""A pull request to one chart of a large repository: beside `ct lint`, and what the sync adds."""

import json
import os
import subprocess

import pytest

from benchmarks.charts import NODE_EXPORTER
from tests.builders import REPO_URL, application
from tests.harness.tools import program
from tests.servers.content import GitRepository

pytestmark = pytest.mark.usefixtures("programs_at_hand")


def pull_request(chart, *, is_deployed=False):
    """The command that checks a change to the chart's workload. A deployed chart has an Application for each set."""
    repository = GitRepository(chart.parents[1])
    folder = f"charts/{chart.name}"
    sets = [[], *([f"ci/{file.name}"] for file in sorted(chart.glob("ci/*.yaml")))]
    applications = {
        f"apps/{number}.yaml": application(
            name=f"app-{number}", to=f"app-{number}", path=folder, helm={"valueFiles": files}
        )
        for number, files in enumerate(sets)
    }
    repository.commit(applications if is_deployed else {})
    repository.git("gc", "--quiet")
    template = (chart / "templates/daemonset.yaml").read_text()
    repository.commit(
        {f"{folder}/templates/daemonset.yaml": template.replace("\nspec:", "\nspec:\n  minReadySeconds: 5")}
    )
    check = ["preflight", "check", repository.path, "--since", "HEAD^", "--offline", "--repo-url", REPO_URL]
    report = json.loads(subprocess.run([*check, "--format", "json"], capture_output=True).stdout)
    assert [one["sync"] for one in report["applications"]] == ["ok"] * len(sets)
    return check


def test_rendering_takes_no_longer_than_ct_lint(race, public_repo, monkeypatch):
    chart, ct = NODE_EXPORTER.fetch(public_repo), program("ct")
    # Its yamllint and yamale lie beside it, and its two config files in etc/.
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{ct.parent}")
    monkeypatch.setenv("CT_CONFIG_DIR", str(ct.parents[1] / "etc"))
    lint = [ct, "lint", "--charts", chart, "--validate-maintainers=false"]
    subprocess.run(lint, check=True)
    costs = race(3, preflight=[*pull_request(chart), "--stage", "render"], ct=lint)
    assert costs["preflight"].seconds <= costs["ct"].seconds


def test_the_sync_adds_no_more_than_in_a_gitops_repository(race, public_repo):
    chart, gitops = (pull_request(NODE_EXPORTER.fetch(public_repo), is_deployed=it) for it in (False, True))
    render = ("--stage", "render")
    costs = race(4, chart=chart, chart_render=[*chart, *render], gitops=gitops, gitops_render=[*gitops, *render])
    added = {name: costs[name].seconds - costs[f"{name}_render"].seconds for name in ("chart", "gitops")}
    # Both are mostly the start of an API server, which varies by about a tenth.
    assert added["chart"] <= 1.1 * added["gitops"]
