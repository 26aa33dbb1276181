"""`bisect` inside a chart, and the history of a render or a sync that fails."""

import pytest

from tests.builders import MARKED, REPO_URL, application
from tests.charts.samples import ANNOTATED, CONFIG_MAP, DEPLOYMENT, SIZED, chart
from tests.command import preflight
from tests.servers.content import index, tarball

pytestmark = pytest.mark.real
VALUES, TEMPLATE = "charts/web/values.yaml", "charts/web/templates/object.yaml"
GOOD, BAD = "port: 80\nnotes:\n  team: shop\n", "port: 80\nnotes:\n  team: shop\n  tier: 1\n"


def bisected(*words):
    return preflight("bisect", "--format", "json", *words).json


@pytest.mark.parametrize("path", ["values.yaml", "ci/a-values.yaml"])
def test_the_lines_that_helm_passes_and_argocd_rejects(repository, path):
    repository.commit(chart(ANNOTATED, GOOD, files={path: BAD + MARKED}))
    found = bisected(f"charts/web/{path}")
    assert (found["verdict"], found["lines"], found["context"]) == ("argocd-only", [4], [2])


def test_a_chart_that_renders_leaves_the_verdict_on_the_file(repository):
    repository.commit(chart(CONFIG_MAP, MARKED))
    assert (bisected(VALUES)["lines"], bisected(VALUES)["application"]) == ([2, 4, 5], None)


def test_a_template_at_fault_is_a_note_and_has_a_history(repository):
    repository.commit(chart(CONFIG_MAP, GOOD))
    broken = repository.commit(chart(CONFIG_MAP + "{{ nope }}\n", GOOD, version="1.1.0"))
    repository.commit(chart(CONFIG_MAP + "{{ nope }}\n", BAD, version="1.2.0"))
    assert "fails whatever" in bisected(VALUES)["notes"][0]
    history = bisected(VALUES, "--history")["history"]
    assert (history["commit"], history["path"], history["added_lines"][0]["line"]) == (broken, TEMPLATE, 5)
    assert (history["first_bad_version"], history["last_good_version"]) == ("1.1.0", "1.0.0")


REQUIRES_HOST = '# {{ required "set host" .Values.host }}\n'
NEEDED_TO_FAIL = {
    "sync": (DEPLOYMENT, "app: shop\nmemory: 1GB\n"),
    "output": (ANNOTATED, "notes:\n  tier: 1\n"),
    "template": (CONFIG_MAP + "# {{ upper .Values.size }}\n", "app: shop\nsize: 1\n"),
}


@pytest.mark.parametrize("stage", NEEDED_TO_FAIL)
def test_a_line_that_only_lets_the_chart_render_is_no_cause(repository, one_api_server, stage):
    template, values = NEEDED_TO_FAIL[stage]
    repository.commit(chart(REQUIRES_HOST + template, values, files={"ci/a-values.yaml": "host: example.com\n"}))
    found = bisected("charts/web/ci/a-values.yaml")
    assert found["causes"] == [] and "fails whatever" in found["notes"][0]
    assert stage == "template" or f"(see {VALUES}:2)" in found["notes"][0]


def test_a_required_line_may_be_the_cause(repository, one_api_server):
    template = REQUIRES_HOST + DEPLOYMENT.replace(".Values.memory", 'required "set it" .Values.memory')
    repository.commit(chart(template, "app: shop\n", files={"ci/a-values.yaml": "host: example.com\nmemory: 1GB\n"}))
    found = bisected("charts/web/ci/a-values.yaml")
    assert (found["lines"], found["context"]) == ([2], [1])


def test_the_history_of_a_failed_sync(repository, one_api_server):
    commits = [
        repository.commit(chart(DEPLOYMENT, SIZED.replace("1Gi", size))) for size in ("1GB", "1Gi", "2GB", "3GB")
    ]
    found = bisected(VALUES, "--history")
    assert (found["lines"], found["history"]["commit"]) == ([2], commits[2])


def test_the_history_of_an_application(repository):
    app = {"app.yaml": application("path: charts/web\nhelm:\n  valueFiles: [/prod.yaml]")}
    repository.commit(chart(CONFIG_MAP) | app | {"prod.yaml": BAD})
    broken = repository.commit({TEMPLATE: ANNOTATED})
    repository.commit({"prod.yaml": BAD + "a: 1\n"})
    repository.commit({"README.md": "a\n"})
    flags = ("--history", "--app", "app.yaml", "--repo-url", REPO_URL)
    for target in ("prod.yaml", "app.yaml", f"{repository.url}//prod.yaml"):
        history = bisected(target, *flags)["history"]
        assert (history["answer"], history["commit"], history["changed"]) == ("found", broken, [TEMPLATE])
    assert f"It began to fail at commit {broken}" in preflight("bisect", "prod.yaml", *flags).out


def test_a_failure_that_is_not_committed(repository):
    repository.commit(chart(ANNOTATED, GOOD))
    (repository.path / VALUES).write_text(BAD)
    assert bisected(VALUES, "--history")["history"]["answer"] == "uncommitted"


def test_a_git_url(repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commits = [repository.commit(chart(CONFIG_MAP, values)) for values in (GOOD, MARKED, GOOD)]
    assert bisected(repository.url, "--history")["history"]["answer"] == "passes"
    assert bisected(f"{repository.url}@{commits[1]}", "--history")["history"]["commit"] == commits[1]
    repository.commit(chart(CONFIG_MAP, name="other"))
    assert "name the file" in preflight("bisect", repository.url, "--history").err


def test_the_published_version_that_stopped_rendering(web):
    for version, values in {"1.0.0": GOOD, "1.1.0": BAD, "1.2.0": BAD}.items():
        files = {path.removeprefix("charts/"): text for path, text in chart(ANNOTATED, values, version=version).items()}
        (web.folder / f"web-{version}.tgz").write_bytes(tarball(files))
    index(web.folder)
    history = bisected(f"{web.url}/web", "--history")["history"]
    assert (history["first_bad_version"], history["last_good_version"]) == ("1.1.0", "1.0.0")
