"""`python -m tests.scan.confirm RESULTS CHART...` gives charts of a scan to the real application controller.

RESULTS is the results.json of a scan of git repositories, and a CHART is a chart's folder in its repository. Each is
installed plainly, with its settings, and over the version before. The exit code is 1 if an answer of the scan is wrong.
"""

import argparse
import json
import posixpath
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from preflight.bisect.history.releases import ChartReleases, chart_label
from preflight.fetch.git.history import GitHistory
from preflight.fetch.git.remote import open_repository
from preflight.fetch.git.store import empty_store
from preflight.fetch.network import Network
from preflight.jobs.bisect.chart import render_with
from preflight.render.charts.requests import LocalChart
from preflight.scan.git_files import CommittedChart
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for
from preflight.settings.target import Target
from tests.builders import REPO_URL, write
from tests.cluster.sync_cases import observe


def whole_chart(store, commit, folder):
    """Its Application, and its files with their dependencies, since the controller has no network."""
    with CommittedChart(store, commit, folder).open() as (tree, _):
        chart, target = LocalChart(tree, folder), Target(tree, True)
        _, snapshot = render_with(target, settings_for(target, Options()), chart, posixpath.join(folder, "values.yaml"))
        (rendered,) = snapshot.applications.values()
        content = rendered.sources[0].helm.chart.content
        return chart.application(), {f"chart/{path}": file.data for path, file in content.items()}


def both_versions(row):
    repository, folder = open_repository(row["source"], Network(), found_in_repository=False), chart_folder(row)
    with empty_store() as store:
        repository.supply_tags(store)
        repository.supply(store, row["commit"], history=True)
        history = GitHistory(store)
        label = chart_label(history, row["commit"], folder)
        earlier = next(ChartReleases(history, repository.tags()).before(label, row["commit"], folder), None)
        application, files = whole_chart(store, row["commit"], folder)
        return application, files, earlier and whole_chart(store, earlier.commit, earlier.folder)[1]


def trials(row):
    """Each has a name, the files of a case, and the scan's answers to whether it syncs and stays Synced."""
    found, (application, files, earlier) = row["behaviour"], both_versions(row)

    def side(name, chart, settings=None):
        spec = application["spec"] | (YAML(typ="safe").load(settings["yaml"])["spec"] if settings else {})
        spec["source"] = spec["source"] | {"repoURL": REPO_URL, "path": "chart"}
        own = chart | {"app.yaml": json.dumps(application | {"spec": spec})}
        return {f"{name}/{path}": content for path, content in own.items()}

    settings = found.get("settings")
    if found["sync"]["ok"] is not None:
        yield "plain", side("after", files), found["sync"]["ok"], found["synced"]["ok"]
    if settings:
        yield "settings", side("after", files, settings), settings["sync"]["ok"], settings["synced"]["ok"]
    if (upgrades := found.get("upgrade", {}).get("ok")) is not None:
        yield "upgrade", side("before", earlier, settings) | side("after", files, settings), upgrades, None


def chart_folder(row):
    return posixpath.dirname(row["path"])


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.scan.confirm", description=__doc__)
    parser.add_argument("results", type=Path, metavar="RESULTS")
    parser.add_argument("charts", nargs="+", metavar="CHART")
    options = parser.parse_args()
    rows = [row for row in json.loads(options.results.read_bytes())["charts"] if row["latest"] and "behaviour" in row]
    rows = [row for row in rows if (chart_folder(row) or ".") in options.charts]
    if unknown := set(options.charts) - {chart_folder(row) or "." for row in rows}:
        parser.error(f"the scan installed no such chart: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        said = {
            write(Path(scratch, f"{number}-{row['name']}-{name}"), files): answers
            for number, row in enumerate(rows)
            for name, files, *answers in trials(row)
        }
        observations = observe(list(said))
    agreements = []
    for (case, answers), observed in zip(said.items(), observations, strict=True):
        report = observed["sync"][0]
        if any(one.get("phase") == "Running" for one in (report, *observed.get("before", ()))):
            print(case.name, "has no answer: the sync waits for what this cluster lacks, such as a load balancer")
            continue
        real = report.get("phase") == "Succeeded", report.get("sync") == "Synced"
        agreed = [ours == theirs for ours, theirs in zip(answers, real, strict=True) if ours is not None]
        agreements += agreed
        print(case.name, answers, "agrees" if all(agreed) else f"is wrong: {json.dumps(report, indent=1)}")
    print(f"The controller agrees with {sum(agreements)} of {len(agreements)} answers.")
    return int(not all(agreements))


if __name__ == "__main__":
    sys.exit(main())
