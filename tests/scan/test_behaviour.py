"""What the scan says of a chart that Argo CD installs."""

import json

import pytest
from ruamel.yaml import YAML

from preflight.model import limits
from tests.builders import REPO_URL, write
from tests.charts.samples import (
    ANNOTATED,
    CLAIM,
    CONFIG_MAP,
    DEPLOYMENT,
    LARGE_CRD,
    NEEDS_HOST,
    SIZED,
    USES_LIBRARY,
    chart,
    library,
)
from tests.command import report
from tests.scan.browser import one, texts
from tests.servers.content import index, tarball

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("one_api_server")]
SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n"
PASSWORD = SECRET + "  password: {{ .Values.password | default (randAlphaNum 9) | b64enc | quote }}\n"
RANDOM = SECRET + "  seed: {{ randAlphaNum 9 | b64enc | quote }}\n"
QUESTIONS = ("render", "sync", "synced")


def answers(row):
    return [row["behaviour"][question]["ok"] for question in QUESTIONS]


def test_the_answers(scanner, repository):
    charts = {
        "fine": chart(DEPLOYMENT, SIZED, name="fine"),
        "rejected": chart(ANNOTATED, "notes: {a: 1}\n", name="rejected"),
        "refused": chart(DEPLOYMENT, "app: a\nmemory: 1GB\n", name="refused"),
        "drifting": chart(DEPLOYMENT + "        imagePolicy: Always\n", SIZED, name="drifting"),
        "web": chart('{{ include "it" . }}', more=USES_LIBRARY),
    }
    repository.commit({path: text for files in (*charts.values(), library(CONFIG_MAP)) for path, text in files.items()})
    summary = json.loads(scanner.cover(repository.url).run().out)
    assert {name: answers(scanner.charts[name]) for name in charts} == {
        "fine": [True, True, True],
        "rejected": [False, None, None],
        "refused": [True, False, None],
        "drifting": [True, True, False],
        "web": [True, True, True],
    }
    assert "behaviour" not in scanner.charts["common"]
    assert scanner.charts["refused"]["behaviour"]["sync"]["line"] == 2
    assert (summary["behaviour"]["sync"], summary["totals"]["fails"]) == ({"ok": 3, "fails": 1, "unchecked": 1}, 0)


@pytest.mark.parametrize(
    ("files", "needs"),
    [
        (chart(CONFIG_MAP, files={"crds/widget.yaml": LARGE_CRD}), ["ServerSideApply"]),
        (chart(NEEDS_HOST), ["values"]),
        (chart(NEEDS_HOST, files={"values.schema.json": '{"required": ["host"]}'}), ["values"]),
        (chart(PASSWORD), ["values"]),
        (chart(RANDOM), ["ignoreDifferences"]),
    ],
)
def test_the_settings_pass_a_check(scanner, repository, files, needs):
    repository.commit(files)
    scanner.cover(repository.url).run()
    settings = scanner.charts["web"]["behaviour"]["settings"]
    assert (settings["needs"], settings["sync"]["ok"], settings["synced"]["ok"]) == (needs, True, True)
    spec = YAML(typ="safe").load(settings["yaml"])["spec"]
    spec["source"] |= {"repoURL": REPO_URL, "path": "charts/web"}
    spec |= {"project": "default", "destination": {"name": "in-cluster", "namespace": "web"}}
    written = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "web"}, "spec": spec}
    result = report(write(repository.path, {"app.json": json.dumps(written)}), "--repo-url", REPO_URL)
    assert [(one["kind"], one["sync"]) for one in result["applications"]] == [("Application", "ok")]
    assert {finding["severity"] for finding in result["findings"]} <= {"note"}


@pytest.mark.parametrize("is_published", [False, True])
def test_the_upgrade_from_the_version_before(scanner, repository, web, is_published):
    for version, app, claim in (("1.0.0", "a", "x"), ("1.1.0", "b", "x"), ("1.2.0", "b", "y")):
        files = chart(
            DEPLOYMENT,
            SIZED.replace("shop", app),
            version=version,
            files={"templates/c.yaml": CLAIM.replace("-data", claim)},
        )
        repository.commit(files)
        packed = tarball({path.removeprefix("charts/"): text for path, text in files.items()})
        write(web.folder / "published", {f"web-{version}.tgz": packed})
    index(web.folder / "published")
    scanner.cover(f"{web.url}/published" if is_published else repository.url).run("--releases", "2")
    newest, older = (row["behaviour"]["upgrade"] for row in scanner.rows)
    assert (newest["ok"], newest["from"], "PersistentVolumeClaim/webx" in newest["warning"]) == (True, "1.1.0", True)
    assert (older["ok"], older["from"], "delete Deployment/web" in older["first"]) == (False, "1.0.0", True)


def test_only_an_answer_that_turns_is_a_change(scanner, repository):
    repository.commit(chart(DEPLOYMENT, SIZED) | chart(DEPLOYMENT, "app: a\nmemory: 1GB\n", name="old"))
    scanner.cover(repository.url).run("--stage", "render")
    assert scanner.run().names("broken") == []
    repository.commit(chart(DEPLOYMENT, "app: shop\nmemory: 1GB\n") | chart(DEPLOYMENT, SIZED, name="old"))
    finished = scanner.run("--fail-on", "regression")
    assert (finished.code, finished.names("broken"), finished.names("fixed")) == (1, ["web"], ["old"])
    assert json.loads(finished.out)["broken"][0]["behaviour"] == ["sync"]


def test_a_chart_that_is_as_it_was_is_not_rendered_again(scanner, repository, monkeypatch):
    repository.commit(chart(RANDOM))
    scanner.cover(repository.url).run()
    before = scanner.charts["web"]["behaviour"]
    repository.commit({"README.md": "a\n"})
    monkeypatch.setattr("preflight.scan.behaviour.study.study", None)
    scanner.run()
    assert scanner.charts["web"]["behaviour"] == before


def test_a_chart_that_hangs_or_fills_the_memory_costs_only_itself(scanner, repository, monkeypatch):
    monkeypatch.setattr(limits, "RENDER_MEMORY_BYTES", 300_000_000)
    slow = "{{ range until 9000 }}{{ range until 9000 }}{{ range until 9000 }}{{ end }}{{ end }}{{ end }}"
    large = '{{ $all := repeat 400000000 "x" }}' + slow + "{{ len $all }}"
    repository.commit(chart(slow, name="slow") | chart(large, name="large") | chart(CONFIG_MAP))
    finished = scanner.cover(repository.url).run("--timeout", "8", "--strict")
    errors = {name: row["behaviour"]["render"].get("error", "") for name, row in scanner.charts.items()}
    assert ("did not finish" in errors["slow"], "MB of memory" in errors["large"]) == (True, True)
    assert (finished.code, answers(scanner.charts["web"]), scanner.verdicts["slow"]) == (1, [True, True, True], True)


def test_the_site_has_the_answers_and_the_settings(scanner, repository, browser):
    repository.commit(chart(RANDOM) | chart(CONFIG_MAP, name="fine"))
    scanner.cover(repository.url).run()
    browser.get((scanner.out / "index.html").as_uri() + "#status=needs-settings")
    assert texts(browser, "#charts tbody a") == ["web"]
    assert "OutOfSync ignoreDifferences" in one(browser, "#charts tbody tr").text
    one(browser, "#charts tbody a").click()
    assert texts(browser, ".behaviour dd .badge") == ["ok", "ok", "fails", "unchecked"]
    assert (
        one(browser, ".settings textarea").get_attribute("value")
        == scanner.charts["web"]["behaviour"]["settings"]["yaml"]
    )
