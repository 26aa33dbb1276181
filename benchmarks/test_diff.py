"""`preflight diff` on public repositories and charts. It is here, and not in tests/, because it fetches them."""

import shutil
from collections import Counter
from random import Random

import pytest

from benchmarks import gitops
from benchmarks.histories import EXAMPLES, GOVUK, PHALANX, RealEstate, git
from preflight.documents.parse import parse_yaml
from preflight.model.files import SourceFile
from tests.builders import PRUNES, REPO_URL, application
from tests.command import preflight
from tests.diff.line_edits import judge, line_edits
from tests.diff.patching import patched
from tests.diff.repositories import Repository
from tests.servers.content import index
from tests.servers.web import WebServer

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

PROMETHEUS = "prometheus-community/helm-charts"
CHARTS_AT = "cf408a290aec489277a94450bb3511432477a53a"
CHARTS = """alertmanager kube-state-metrics prom-label-proxy prometheus-adapter prometheus-blackbox-exporter
    prometheus-elasticsearch-exporter prometheus-node-exporter prometheus-snmp-exporter prometheus-pushgateway
    prometheus-statsd-exporter"""
NODE_EXPORTER = {
    "3.3.1": "dad1b54be2ba302267bfc8e4460da54d2e3e62a9",
    "4.0.0": "224551748fa4dabd30cafe7f5babf9fb3558026a",
}


@pytest.mark.parametrize("history", [EXAMPLES, GOVUK, PHALANX], ids=lambda history: history.name)
def test_exactly_the_objects_that_differ_on_the_real_repo_server(history, repo_server, tmp_path):
    folder = tmp_path / "clone"
    root_file = history.clone(folder)
    root = parse_yaml(SourceFile("", root_file.read_bytes())).root.plain()
    estate, totals = RealEstate(history, folder, repo_server()), Counter()
    for commit in history.commits.split():
        before, after = (estate.at(git(folder, "rev-parse", it), root) for it in (f"{commit}^", commit))
        git(folder, "checkout", "--quiet", "--force", commit)
        words = ["--app", root_file, "--branch", "main", "--branch", "master", "--offline", "--format", "json"]
        ours = {it["name"]: it for it in preflight("diff", folder, "--since", "HEAD^", *words).json["applications"]}
        assert ours.keys() <= before.keys() | after.keys()
        for name in before | after:
            old, new, own = before.get(name, {}), after.get(name, {}), ours.get(name, {"objects": []})
            if old is None or new is None:
                assert not own["objects"], (commit, name)
                continue
            listed = {(it["group"], it["kind"], it["namespace"], it["name"]): it for it in own["objects"]}
            assert listed.keys() == {key for key in old | new if old.get(key) != new.get(key)}, (commit, name)
            for key, item in listed.items():
                if item["fields"] and not any(
                    it.get("hidden") or it.get("folded") == "random" for it in item["fields"]
                ):
                    assert patched(old[key], item["fields"]) == new[key], (commit, name, key)
            fields = [field for item in own["objects"] for field in item["fields"]]
            totals += Counter(
                compared=1, objects=len(listed), fields=len(fields), caused=sum(bool(it["cause"]) for it in fields)
            )
    print(history.name, dict(totals), flush=True)
    assert totals["objects"] >= len(history.commits.split())


def test_the_cause_of_a_one_line_edit_is_that_line(public_repo, tmp_path, monkeypatch):
    charts, random = public_repo(PROMETHEUS, CHARTS_AT) / "charts", Random(0)
    alone, together = Counter(), Counter()
    for name in CHARTS.split():
        repository = Repository(tmp_path / name)
        shutil.copytree(charts / name, repository.path / "chart")
        monkeypatch.chdir(repository.start({"shop.yaml": application("path: chart", name="shop")}).path)
        for total, verdicts in zip(
            (alone, together), judge(repository, line_edits(repository, "chart", random), 20), strict=True
        ):
            total.update(verdicts)
    print(f"edits alone: {dict(alone)}; changes, with five edits at once: {dict(together)}")
    assert alone.total() == 200
    assert alone["right"] >= 190
    assert not (alone + together)["wrong"]


@pytest.fixture
def no_replicas(public_repo):
    """The words that compare govuk-helm-charts with itself, after its shared default went from 2 replicas to 0."""
    repository = Repository(public_repo(*gitops.GOVUK[:2])).start({"root.yaml": gitops.GOVUK.root})
    repository.replace("charts/generic-govuk-app/values.yaml", "\nreplicaCount: 2", "\nreplicaCount: 0")
    root = str(repository.path / "root.yaml")
    return [str(repository.path), "--since", "HEAD", "--offline", "--app", root, "--repo-url", gitops.GOVUK.url]


def test_a_shared_default_is_one_entry_in_a_small_comment(no_replicas):
    comment = preflight("diff", *no_replicas, "--format", "markdown").out
    print(len(comment.encode()), "bytes:", comment.splitlines()[0])
    assert comment.count("\n### ") == 1
    assert "charts/generic-govuk-app/values.yaml:13" in comment
    assert len(comment.encode()) < 10_000


def test_diff_takes_at_most_a_fifth_longer_than_check(no_replicas, race):
    best = race(
        3, diff=["preflight", "diff", *no_replicas], check=["preflight", "check", *no_replicas, "--stage", "render"]
    )
    assert best["diff"].seconds <= 1.2 * best["check"].seconds


def test_node_exporter_4_leads_with_its_selector(public_repo, tmp_path):
    with WebServer(tmp_path / "web") as web:
        for version, commit in NODE_EXPORTER.items():
            charts = public_repo(PROMETHEUS, commit) / "charts"
            archive = shutil.make_archive(tmp_path / version, "gztar", charts, "prometheus-node-exporter")
            shutil.move(archive, web.folder / f"prometheus-node-exporter-{version}.tgz")
        index(web.folder)
        text = application("chart: prometheus-node-exporter\ntargetRevision: 3.3.1", name="nodes", spec=PRUNES)
        repository = Repository(tmp_path / "deploy").start({"nodes.yaml": text.replace(REPO_URL, web.url)})
        repository.replace("nodes.yaml", "3.3.1", "4.0.0")
        report = preflight("diff", repository.path, "--since", "HEAD", "--allow-host", web.host).out
    print(report)
    assert report.split("\n\n")[1].startswith("cannot change: DaemonSet")
    assert "nodes.yaml:13" in report.split("\n\n")[1]
    assert next(line for line in report.splitlines() if line.startswith(("    + ", "    - ")))[6:].startswith(
        "spec.selector"
    )
