"""`--since` in a GitOps repository."""

import pytest

from preflight import api
from tests.action.samples import BROKEN, TEMPLATE, URL, application, chart
from tests.servers.content import GitRepository, chart_yaml
from tests.servers.web import WebServer

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

PRODUCTION = "helm: {valueFiles: [/envs/production.yaml]}"
NO_REPLICAS = 'replicas: ""\n'
SET = f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: tenants, namespace: argocd}}
spec:
  generators:
    - git: {{repoURL: "{URL}", revision: HEAD, files: [path: "tenants/*.json"]}}
  template:
    metadata: {{name: "{{{{name}}}}"}}
    spec:
      project: default
      destination: {{server: "https://kubernetes.default.svc", namespace: tenants}}
      source: {{repoURL: "{URL}", targetRevision: HEAD, path: "charts/{{{{chart}}}}"}}
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", URL)
    applications = {
        "apps/staging.yaml": application("staging", "charts/web"),
        "apps/production.yaml": application("production", "charts/web", PRODUCTION),
        "apps/broken.yaml": application("broken", "charts/broken"),
    }
    made.commit(
        chart("charts/web")
        | chart("charts/broken", NO_REPLICAS)
        | applications
        | {"envs/production.yaml": "replicas: 3\n"}
    )
    monkeypatch.chdir(made.path)
    return made


def after(repository, files, **options):
    repository.commit(files)
    return api.check(since="HEAD^", **{"offline": True} | options)


def failing(findings):
    return sorted(key.name for finding in findings if finding.severity == "error" for key in finding.apps)


def news(result):
    return [finding for finding in (*result.findings, *result.fixed) if finding.severity != "note"]


def test_a_value_file_checks_only_the_applications_that_use_it(repository):
    result = after(repository, {"envs/production.yaml": NO_REPLICAS})
    assert failing(result.findings) == [one.name for one in result.applications] == ["production"]
    assert "::error file=envs/production.yaml,line=1," in api.report(result, "github")


def test_a_removed_value_is_shown_where_it_was(repository):
    repository.commit({"charts/web/values.yaml": "image: web\nreplicas: 1\nport: 80\n"})
    result = after(repository, {"charts/web/values.yaml": "image: web\nport: 80\n", "README.md": "Hello\n"})
    assert "::error file=charts/web/values.yaml,line=2," in api.report(result, "github")


def test_a_template_checks_every_application_of_its_chart(repository):
    result = after(repository, {"charts/web/templates/settings.yaml": TEMPLATE + "{{ .Values.no.such }}\n"})
    assert failing(result.findings) == ["production", "staging"]


def test_a_library_chart_checks_the_charts_that_use_it(repository):
    dependency = 'dependencies: [{name: lib, version: 1.0.0, repository: "file://../lib"}]\n'
    repository.commit(
        {
            "charts/lib/Chart.yaml": chart_yaml("lib", "1.0.0") + "type: library\n",
            "charts/lib/templates/_name.tpl": '{{ define "lib.name" }}web{{ end }}',
            "charts/web/Chart.yaml": chart_yaml("web", "1.0.0") + dependency,
            "charts/web/templates/settings.yaml": TEMPLATE + '  name: {{ include "lib.name" . }}\n',
        }
    )
    result = after(repository, {"charts/lib/templates/_name.tpl": '{{ define "lib.title" }}web{{ end }}'})
    assert failing(result.findings) == ["production", "staging"]


def test_a_generator_input_checks_what_it_generates(repository):
    repository.commit({"apps/tenants.yaml": SET, "tenants/a.json": '{"name": "a", "chart": "broken"}'})
    result = after(repository, {"tenants/b.json": '{"name": "b", "chart": "broken"}'})
    assert failing(result.findings) == ["b"]


def test_a_deleted_value_file(repository):
    assert failing(after(repository, {"envs/production.yaml": None}).findings) == ["production"]


def test_an_application_that_failed_before_blocks_nothing(repository):
    template = "charts/broken/templates/settings.yaml"
    result = after(repository, {template: f"# Moved down.\n{TEMPLATE}"})
    assert (news(result), [one.status for one in result.applications]) == ([], ["fails"])


def test_a_repair_is_named(repository):
    assert failing(after(repository, {"charts/broken/values.yaml": "replicas: 1\n"}).fixed) == ["broken"]


def test_an_application_that_can_no_longer_be_checked_is_not_fixed(repository):
    result = after(repository, {"apps/broken.yaml": application("broken", "charts/broken", "plugin: {name: other}")})
    assert (result.fixed, result.unchecked) == ((), 1)


def test_a_warning_that_an_application_turns_into_an_error_is_shown_on_that_application(repository):
    repository.commit({"addons/values.yaml": BROKEN})
    result = after(repository, {"apps/addons.yaml": application("addons", "addons")})
    [found] = news(result)
    assert (found.severity, found.path, found.introduced_at.path) == ("error", "addons/values.yaml", "apps/addons.yaml")


def test_old_warnings_in_a_file_do_not_come_and_go_with_its_applications(repository):
    repository.commit({"envs/values-spare.yaml": "replicas: 1\nreplicas: 2\n"})
    spare = application("a-spare", "charts/web", "helm: {valueFiles: [/envs/values-spare.yaml]}")
    for text in (spare, None):
        assert "duplicate-key" not in [found.rule for found in news(after(repository, {"apps/spare.yaml": text}))]


def test_a_root_above_old_applications_brings_none_of_their_findings(repository):
    for text in (application("root", "apps"), None):
        assert news(after(repository, {"root.yaml": text})) == []


def test_a_named_root_is_read_from_each_side(repository):
    root = {"apps/staging.yaml": application("staging", "charts/broken")}
    assert failing(after(repository, root, apps=list(root)).findings) == ["staging"]
    added = {"apps/added.yaml": application("added", "charts/web")}
    assert news(after(repository, added, apps=list(added))) == []


@pytest.mark.parametrize("config", [None, ".preflight.toml"])
def test_a_change_cannot_allow_a_host_for_its_own_check(repository, tmp_path, config):
    with WebServer(tmp_path / "web") as web:
        GitRepository(web.folder / "other").commit(chart("chart"))
        remote = application("remote", "chart", url=f"{web.url}/other")
        files = {".preflight.toml": f'allowed-hosts = ["{web.host}"]\n', "apps/remote.yaml": remote}
        assert (after(repository, files, offline=False, config=config).unchecked, web.log) == (1, [])
        merged = after(repository, {"apps/remote.yaml": f"# Edited.\n{remote}"}, offline=False, config=config)
        assert [(one.name, one.status) for one in merged.applications] == [("remote", "ok")]


@pytest.mark.parametrize("copy", ["apps/a-copy.yaml", "apps/the-copy.yaml"])
def test_a_copied_application_that_keeps_its_name(repository, copy):
    repository.commit({"apps/cache.yaml": application("cache", "charts/web")})
    result = after(repository, {copy: application("cache", "charts/web", PRODUCTION)})
    [found] = news(result)
    assert (found.rule, found.severity) == ("application-repeated", "warning")
    assert f"::warning file={copy},line=4," in api.report(result, "github")
    assert found.fingerprint in {one.fingerprint for one in api.check(offline=True).findings}

    for path in ("envs/production.yaml", copy, "apps/cache.yaml"):
        assert news(after(repository, {path: (repository.path / path).read_text() + "# a remark\n"})) == []
    renamed = after(repository, {copy: application("copy", "charts/web", PRODUCTION)})
    assert [one.rule for one in renamed.fixed] == ["application-repeated"]


def test_a_namesake_that_the_cluster_refuses_replaces_nothing(repository):
    repository.commit({"apps/cache.yaml": application("cache", "charts/web", "helm: {skipCrds: maybe}")})
    assert news(after(repository, {"apps/copy.yaml": application("cache", "charts/web")})) == []
