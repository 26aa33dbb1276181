"""What rendering costs beside Helm itself, what the cache saves, and how the cost grows."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.gitops import GOVUK, PROMETHEUS
from preflight.argocd.repo_server import helm_command
from preflight.system.processes import CORES
from tests.builders import REPO_URL, application, application_set, chart, config_map, write

pytestmark = pytest.mark.usefixtures("helm_on_path")
RENDER = ("--offline", "--stage", "render")


def bare_calls(estate, folder, scratch):
    """The `helm template` call of each Helm source, as someone would type it in the checkout."""
    calls = []
    for result in (result for result in estate.applications.values() if result.status == "ok"):
        for source in (source for source in result.sources if source.helm):
            inline = scratch / f"{len(calls)}.yaml"
            inline.write_bytes(helm_command.inline_values(source.spec))
            files = [*(str(folder / item.path) for item in source.helm.value_files if item.passed), str(inline)]
            settings, inputs = result.environment, source.helm
            namespace = helm_command.release_namespace(result.application, source.spec, settings.release)
            cluster = helm_command.Capabilities(settings.kube_version, ())
            given = (inputs.release_name, namespace, cluster, inputs.parameters, files, settings.release)
            calls.append((["helm", *helm_command.template_arguments(source.spec, *given)], folder / source.folder))
    return calls


def test_govuk(race, public_repo, tmp_path):
    folder = public_repo(GOVUK.name, GOVUK.commit)
    calls = bare_calls(GOVUK.render(folder), folder, tmp_path)
    root = write(tmp_path, {"root.yaml": GOVUK.root}) / "root.yaml"
    check = ["preflight", "check", folder, "--app", root, "--repo-url", GOVUK.url, *RENDER, "--format", "json"]

    def bare():
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda call: subprocess.run(call[0], cwd=call[1], check=True, capture_output=True), calls))

    def again():
        return subprocess.run(
            check, capture_output=True, env=os.environ | {"PREFLIGHT_CACHE_DIR": f"{tmp_path}/c"}
        ).stdout

    def edited():
        with (folder / "charts/licensify/values.yaml").open("a") as values:
            values.write(f"edit{time.time_ns()}: 1\n")
        again()

    first = again()
    assert sum(item["status"] == "ok" for item in json.loads(first)["applications"]) == len(calls) == 68
    assert again() == first
    costs = race(3, bare=bare, cold=check, second=again, edited=edited)
    assert costs["cold"].seconds <= 1.3 * costs["bare"].seconds
    assert costs["second"].seconds <= costs["cold"].seconds / 5
    assert costs["edited"].seconds <= costs["cold"].seconds / 8


@pytest.mark.parametrize("kind", ["chart", "manifests"])
def test_a_thousand_generated_applications(race, tmp_path, kind):
    def check(count):
        source = {"path": "teams/{{name}}"}
        if kind == "chart":
            source = {"path": "chart", "helm": {"valueFiles": ["../teams/{{name}}/values.yaml"]}}
        generator = {"list": {"elements": [{"name": f"team-{n}"} for n in range(count)]}}
        files = (chart() if kind == "chart" else {}) | {
            "teams.yaml": application_set("teams", generator, "{{name}}", **source)
        }
        for n in range(count):
            files |= (
                {f"teams/team-{n}/values.yaml": f"colour: c{n}\n"}
                if kind == "chart"
                else {f"teams/team-{n}/map.yaml": config_map(f"c{n}")}
            )
        return ["preflight", "check", write(tmp_path / str(count), files), "--repo-url", REPO_URL, *RENDER]

    hundred, thousand = check(100), check(1000)
    listed = json.loads(subprocess.run([*hundred, "--format", "json"], capture_output=True).stdout)["applications"]
    assert [item["status"] for item in listed] == ["ok"] * 100
    costs = race(1, hundred=hundred, thousand=thousand)
    assert costs["thousand"].seconds <= 12 * costs["hundred"].seconds
    assert costs["thousand"].megabytes < 500


def test_ten_times_the_parameters(race, tmp_path):
    def check(count):
        helm = {"parameters": [{"name": f"labels.key{n}", "value": "x"} for n in range(count)]}
        files = chart() | {"app.yaml": application(name="demo", path="chart", helm=helm)}
        return ["preflight", "check", write(tmp_path / str(count), files), "--repo-url", REPO_URL, *RENDER]

    costs = race(3, few=check(2_000), many=check(20_000))
    assert costs["many"].seconds <= 12 * costs["few"].seconds


def test_a_hundred_applications_of_kube_prometheus_stack_fit_in_800_mb(race, public_repo, tmp_path):
    charts, folder = public_repo(*PROMETHEUS) / "charts", tmp_path / "repository"
    stack = shutil.copytree(charts / "kube-prometheus-stack", folder / "stack")
    # Of its dependencies, only these two are in the same repository.
    text = (stack / "Chart.yaml").read_text()
    write(stack, {"Chart.yaml": text[: text.index("\ndependencies:")] + "\n", "Chart.lock": None})
    for name in ("prometheus-node-exporter", "kube-state-metrics"):
        shutil.copytree(charts / name, stack / "charts" / name)
    for n in range(100):
        source = {"path": "stack", "helm": {"valueFiles": [f"../values/{n}.yaml"]}}
        write(
            folder,
            {f"apps/{n}.yaml": application(name=f"team-{n}", **source), f"values/{n}.yaml": f"nameOverride: t{n}\n"},
        )
    rendered = ["preflight", "render", "team-0", folder, "--repo-url", REPO_URL, "--offline"]
    assert len(subprocess.run(rendered, capture_output=True, check=True).stdout) > 3_000_000
    assert race(1, hundred=["preflight", "check", folder, "--repo-url", REPO_URL, *RENDER])["hundred"].megabytes < 800


def test_ten_times_the_missing_folders(race, tmp_path):
    def check(count):
        files = {f"d/{n}/map.yaml": config_map("a") for n in range(count)}
        files |= {f"apps/{n}.yaml": application(name=f"a{n}", path=f"d/x{n}") for n in range(count)}
        return ["preflight", "check", write(tmp_path / str(count), files), "--repo-url", REPO_URL, *RENDER]

    costs = race(1, few=check(400), many=check(4_000))
    assert costs["many"].seconds <= 12 * costs["few"].seconds
