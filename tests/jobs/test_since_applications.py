"""`--since` in a GitOps repository."""

import pytest

from preflight import api
from tests.action.samples import BROKEN, TEMPLATE, TWO_MARKERS
from tests.builders import REPO_URL, application, chart, chart_yaml
from tests.servers.content import GitRepository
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
    - git: {{repoURL: "{REPO_URL}", revision: HEAD, files: [path: "tenants/*.json"]}}
  template:
    metadata: {{name: "{{{{name}}}}"}}
    spec:
      project: default
      destination: {{server: "https://kubernetes.default.svc", namespace: tenants}}
      source: {{repoURL: "{REPO_URL}", targetRevision: HEAD, path: "charts/{{{{chart}}}}"}}
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", REPO_URL)
    applications = {
        "apps/staging.yaml": application(name="staging", path="charts/web"),
        "apps/production.yaml": application(PRODUCTION, name="production", path="charts/web"),
        "apps/broken.yaml": application(name="broken", path="charts/broken"),
    }
    made.commit(
        chart(TEMPLATE, TWO_MARKERS, "charts/web")
        | chart(TEMPLATE, NO_REPLICAS, "charts/broken")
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
    result = after(repository, {"charts/web/templates/object.yaml": TEMPLATE + "{{ .Values.no.such }}\n"})
    assert failing(result.findings) == ["production", "staging"]


def test_a_library_chart_checks_the_charts_that_use_it(repository):
    dependency = 'dependencies: [{name: lib, version: 1.0.0, repository: "file://../lib"}]\n'
    repository.commit(
        {
            "charts/lib/Chart.yaml": chart_yaml("lib", "1.0.0") + "type: library\n",
            "charts/lib/templates/_name.tpl": '{{ define "lib.name" }}web{{ end }}',
            "charts/web/Chart.yaml": chart_yaml("web", "1.0.0") + dependency,
            "charts/web/templates/object.yaml": TEMPLATE + '  name: {{ include "lib.name" . }}\n',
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
    template = "charts/broken/templates/object.yaml"
    result = after(repository, {template: f"# Moved down.\n{TEMPLATE}"})
    assert (news(result), [one.status for one in result.applications]) == ([], ["fails"])


def test_a_repair_is_named(repository):
    assert failing(after(repository, {"charts/broken/values.yaml": "replicas: 1\n"}).fixed) == ["broken"]


def test_an_application_that_can_no_longer_be_checked_is_not_fixed(repository):
    result = after(
        repository, {"apps/broken.yaml": application("plugin: {name: other}", name="broken", path="charts/broken")}
    )
    assert (result.fixed, result.unchecked) == ((), 1)


def test_a_warning_that_an_application_turns_into_an_error_is_shown_on_that_application(repository):
    repository.commit({"addons/values.yaml": BROKEN})
    result = after(repository, {"apps/addons.yaml": application(name="addons", path="addons")})
    [found] = news(result)
    assert (found.severity, found.path, found.introduced_at.path) == ("error", "addons/values.yaml", "apps/addons.yaml")


def test_old_warnings_in_a_file_do_not_come_and_go_with_its_applications(repository):
    repository.commit({"envs/values-spare.yaml": "replicas: 1\nreplicas: 2\n"})
    spare = application("helm: {valueFiles: [/envs/values-spare.yaml]}", name="a-spare", path="charts/web")
    for text in (spare, None):
        assert "duplicate-key" not in [found.rule for found in news(after(repository, {"apps/spare.yaml": text}))]


def test_a_root_above_old_applications_brings_none_of_their_findings(repository):
    for text in (application(name="root", path="apps", to="argocd"), None):
        assert news(after(repository, {"root.yaml": text})) == []


def test_a_named_root_is_read_from_each_side(repository):
    root = {"apps/staging.yaml": application(name="staging", path="charts/broken")}
    assert failing(after(repository, root, apps=list(root)).findings) == ["staging"]
    added = {"apps/added.yaml": application(name="added", path="charts/web")}
    assert news(after(repository, added, apps=list(added))) == []


@pytest.mark.parametrize("config", [None, ".preflight.toml"])
def test_a_change_cannot_allow_a_host_for_its_own_check(repository, tmp_path, config):
    with WebServer(tmp_path / "web") as web:
        GitRepository(web.folder / "other").commit(chart(TEMPLATE, TWO_MARKERS, "chart"))
        remote = application(name="remote", path="chart", repoURL=f"{web.url}/other")
        files = {".preflight.toml": f'allowed-hosts = ["{web.host}"]\n', "apps/remote.yaml": remote}
        assert (after(repository, files, offline=False, config=config).unchecked, web.log) == (1, [])
        merged = after(repository, {"apps/remote.yaml": f"# Edited.\n{remote}"}, offline=False, config=config)
        assert [(one.name, one.status) for one in merged.applications] == [("remote", "ok")]


@pytest.mark.parametrize("copy", ["apps/a-copy.yaml", "apps/the-copy.yaml"])
def test_a_copied_application_that_keeps_its_name(repository, copy):
    repository.commit({"apps/cache.yaml": application(name="cache", path="charts/web")})
    result = after(repository, {copy: application(PRODUCTION, name="cache", path="charts/web")})
    [found] = news(result)
    assert (found.rule, found.severity) == ("application-repeated", "warning")
    assert f"::warning file={copy},line=4," in api.report(result, "github")
    assert found.fingerprint in {one.fingerprint for one in api.check(offline=True).findings}

    for path in ("envs/production.yaml", copy, "apps/cache.yaml"):
        assert news(after(repository, {path: (repository.path / path).read_text() + "# a remark\n"})) == []
    renamed = after(repository, {copy: application(PRODUCTION, name="copy", path="charts/web")})
    assert [one.rule for one in renamed.fixed] == ["application-repeated"]


def test_a_namesake_that_the_cluster_refuses_replaces_nothing(repository):
    repository.commit({"apps/cache.yaml": application("helm: {skipCrds: maybe}", name="cache", path="charts/web")})
    assert news(after(repository, {"apps/copy.yaml": application(name="cache", path="charts/web")})) == []


def test_leaving_a_broken_file_to_its_other_reader_fixes_one_application(repository):
    reads_it = "helm: {valueFiles: [/envs/values.yaml]}"
    readers = {f"apps/{name}.yaml": application(reads_it, name=name, path="charts/web") for name in "ab"}
    repository.commit(readers | {"envs/values.yaml": "a: [\n"})
    result = after(repository, {"apps/a.yaml": application(name="a", path="charts/web")}, stage="render")
    assert [(one.rule, one.application) for one in news(result)] == [("helm-rejects-file", "a")]


def test_an_overlay_of_applications_that_stops_building_stops_the_change(repository):
    kustomization = "namespace: argocd\nresources:\n- shop.yaml\n- billing.yaml\n"
    files = {f"top/{name}.yaml": application(name=name, path="charts/web") for name in ("shop", "billing")}
    repository.commit(files | {"top/kustomization.yaml": kustomization})
    [broken] = news(after(repository, {"top/billing.yaml": None}, stage="render"))
    assert (broken.severity, broken.rule, broken.path, broken.line) == (
        "error",
        "overlay-fails",
        "top/kustomization.yaml",
        4,
    )
    whole = api.check(offline=True, stage="render").findings
    assert [one.severity for one in whole if one.rule == "overlay-fails"] == ["warning"]
    assert news(after(repository, {"envs/production.yaml": "replicas: 4\n"}, stage="render")) == []
