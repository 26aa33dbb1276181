"""With no config, a check starts from the roots that the repository implies."""

import pytest

from tests.builders import application, application_set, chart, config_map
from tests.command import found, preflight, report
from tests.first_run.layouts import (
    BASE,
    FOLDERS,
    HOSTS,
    MAKES_WEB,
    OVERLAYS,
    ROOT_CHART,
    WEB,
    extra_objects,
    for_argocd_apps,
    listed,
    overlay,
)

pytestmark = pytest.mark.real
SINCE = ("--offline", "--since", "HEAD^")
BOTH = [("root", "dev", "ok"), ("root", "prod", "ok"), ("web", "dev", "ok"), ("web", "prod", "ok")]
NEEDS_ENV = MAKES_WEB.replace(".Values.env", "required `an env` .Values.env")


def changes():
    listed = preflight("diff", "--format", "json", *SINCE).json["applications"]
    return sorted((one["name"], one["environment"] or "", one["change"]) for one in listed)


def test_each_values_file_of_a_root_chart_is_an_environment(repository):
    repository.commit(ROOT_CHART)
    assert sorted(listed()) == BOTH
    assert listed("--environment", "prod") == [("root", "prod", "ok"), ("web", "prod", "ok")]
    assert preflight("check", "--offline", "--strict").code == 0
    assert "did you mean prod?" in preflight("check", "--environment", "prd").err
    assert "host: prod" in preflight("render", "web", "--environment", "prod").out
    repository.commit({"web/values-prod.yaml": None})
    (finding,) = report("--offline")["findings"]
    assert (finding["rule"], finding["environment"]) == ("value-file-missing", "prod")


@pytest.mark.parametrize("name", ["values.dev.yaml", "dev-values.yaml", "envs/dev.yaml", "values/dev/values.yml"])
def test_other_names_for_an_environments_values(repository, name):
    others = {"values-example.yaml": "env: x\n", "web-values.yaml": "host: a\n", "ci/a-values.yaml": "env: y\n"}
    repository.commit(chart(MAKES_WEB, folder="apps", files={name: "env: dev\n"} | others) | WEB | HOSTS)
    assert listed() == [("root", "dev", "ok"), ("web", "dev", "ok")]


def test_shared_values_lie_under_each_environment_unless_they_name_themselves(repository):
    template = MAKES_WEB.replace("path: web", "path: {{ .Values.folder }}")
    files = {"values-common.yaml": "folder: web\n", "values-dev.yaml": "env: dev\n", "values-base.yaml": "env: base\n"}
    repository.commit(chart(template, folder="apps", files=files) | WEB | HOSTS | {"web/values-base.yaml": "host: a"})
    assert [one for one in listed() if one[0] == "web"] == [("web", "base", "ok"), ("web", "dev", "ok")]


@pytest.mark.parametrize(
    "root",
    [
        application("path: apps\nhelm: {valueFiles: [values-dev.yaml]}", name="top"),
        application_set(
            "top",
            {"list": {"elements": [{"it": "apps"}]}},
            "top",
            path="{{it}}",
            helm={"valueFiles": ["values-dev.yaml"]},
        ),
    ],
)
def test_a_chart_that_an_application_reaches_is_no_root(repository, root):
    repository.commit(ROOT_CHART | {"top.yaml": root})
    assert listed() == [("top", None, "ok"), ("web", None, "ok")]


def test_a_chart_that_a_root_chart_reaches_is_no_root_even_while_that_one_fails(repository):
    makes_apps = application("path: {{ .Values.inner }}\nhelm: {values: 'env: dev'}", name="inner")
    top = chart(makes_apps, folder="top", files={"values-live.yaml": "inner: apps\n"})
    repository.commit(top | chart(MAKES_WEB, "env: none\n", "apps") | WEB | HOSTS)
    assert listed() == [("root", "live", "ok"), ("inner", "live", "ok"), ("web", "live", "ok")]
    repository.commit({"top/templates/object.yaml": makes_apps + "{{ end }}"})
    assert listed() == [("root", "live", "fails")]


def test_committed_applications_that_a_root_chart_reads_are_met_below_it(repository):
    root = chart(application(name="all", path="all"), folder="apps", files={"values-dev.yaml": ""})
    repository.commit(root | FOLDERS | {"all/web.yaml": application(name="web", path="dev")})
    assert listed() == [("root", "dev", "ok"), ("all", "dev", "ok"), ("web", "dev", "ok")]


def test_a_chart_that_wraps_one_that_makes_applications_is_the_root(repository):
    needs = "dependencies: [{name: apps, version: 1.0.0, repository: 'file://../apps'}]\n"
    wrapper = chart(None, "apps: {env: prod}\n", "live", more=needs)
    repository.commit(chart(MAKES_WEB, "env: none\n", "apps") | wrapper | WEB | HOSTS)
    assert listed() == [("root", None, "ok"), ("web", None, "ok")]


@pytest.mark.parametrize(
    ("template", "why"),
    [
        (MAKES_WEB, "apps/templates/object.yaml:15 prints .Values.env, which no values file sets"),
        (NEEDS_ENV, "it needs a value that the repository does not hold"),
        (application("path: web\nhelm:\n  values: |\n    {{- toYaml .Values | nindent 8 }}"), "hands on values"),
    ],
)
def test_a_chart_whose_installer_gives_it_values_is_no_root(repository, template, why):
    repository.commit(chart(template, "env:\n", "apps") | WEB | HOSTS)
    assert (listed(), found("--offline")) == ([], [])
    assert any(why in notice for notice in report("--offline")["notices"])
    assert preflight("check", "--offline", "--strict").code == 1


def test_only_the_application_that_lacks_such_a_value_is_unchecked(repository):
    other = application(name="other", path="{{ .Values.folder }}")
    repository.commit(ROOT_CHART | {"apps/templates/other.yaml": other})
    assert [one for one in listed() if one[2] != "ok"] == [("other", name, "unchecked") for name in ("dev", "prod")]
    assert found("--offline") == []


@pytest.mark.parametrize("template", [MAKES_WEB, NEEDS_ENV])
def test_a_value_that_the_other_environments_set_is_missed_but_not_by_a_mere_layer(repository, template):
    values = {"apps/values-dev.yaml": "env: dev\nsize: 1\n", "apps/values-prod.yaml": "size: 2\n"}
    layer = {"apps/values.yaml": "{env: '', size: 0, debug: false}", "apps/values-debug.yaml": "debug: true\n"}
    repository.commit(ROOT_CHART | values | layer | {"apps/templates/object.yaml": template})
    assert [one["environment"] for one in report("--offline")["findings"] if one["severity"] == "error"] == ["prod"]


def test_a_published_chart_and_its_test_values_are_no_roots(repository):
    template = "{{ range .Values.applications }}\n---\n" + application(name="web", path="none") + "{{ end }}"
    files = {"ci/a-values.yaml": for_argocd_apps("web", "none"), "values-large.yaml": "applications: {}\n"}
    repository.commit(chart(template, "applications: {}\n", "charts/argocd-apps", files=files))
    assert [one["kind"] for one in report("--offline")["applications"]] == ["Chart", "Chart"]
    assert preflight("check", "--offline", "--strict").code == 0


def test_a_config_that_names_a_root_or_excludes_the_chart_stops_the_guess(repository):
    repository.commit(ROOT_CHART | {".preflight.toml": 'root = { path = "apps", values = { env = "dev" } }'})
    assert listed() == [("root", None, "ok"), ("web", None, "ok")]
    repository.commit({".preflight.toml": 'exclude = ["apps/values-dev.yaml"]'})
    assert listed() == [("root", "prod", "ok"), ("web", "prod", "ok")]


def test_overlays_that_make_namesakes_are_environments(repository):
    repository.commit(OVERLAYS)
    assert listed() == [("web", "dev", "ok"), ("web", "prod", "ok")]
    assert listed("--environment", "prod") == [("web", "prod", "ok")]
    repository.commit(overlay("dev", "nameSuffix: -dev\n"))
    assert listed() == [("web-dev", None, "ok"), ("web", None, "ok")]


@pytest.mark.parametrize(
    ("values", "line"),
    [
        (extra_objects(application(name="web", path="none")), 13),
        ("extraDeploy:\n  - |\n" + extra_objects(application(name="web", path="none")).replace("-", " ", 1)[14:], 14),
        (for_argocd_apps("web", "none"), 10),
        (for_argocd_apps("web", "none").replace("\n", "\r\n"), 10),
        ("\ufeff" + for_argocd_apps("web", "none").rstrip(), 10),
    ],
)
def test_an_application_in_values_is_checked_on_its_own_lines(repository, values, line):
    repository.commit({"install/argocd.yaml": values.encode()} | FOLDERS)
    assert found("--offline") == [f"error source-invalid install/argocd.yaml:{line}"]
    repository.commit({"install/argocd.yaml": values.replace("none", "dev").encode()})
    assert listed() == [("web", None, "ok")]


def test_values_of_an_environment_are_laid_over_the_defaults(repository):
    own = {
        f"boot/values-{name}.yaml": f"applications: {{web: {{source: {{path: {name}}}}}}}" for name in ("dev", "prod")
    }
    repository.commit({"boot/values.yaml": for_argocd_apps("web", "none")} | own | FOLDERS)
    assert listed() == [("web", "dev", "ok"), ("web", "prod", "ok")]


def test_what_the_chart_still_fills_in_is_unchecked(repository):
    repository.commit({"argocd.yaml": extra_objects(application(name="web", path="dev", to="'{{ .Release.Name }}'"))})
    assert listed() == [("web", None, "unchecked")]


def test_values_that_an_application_renders_count_only_as_rendered(repository):
    template = "{{ range .Values.extraObjects }}\n---\n{{ tpl (toYaml .) $ }}\n{{ end }}"
    values = extra_objects(application(name="web", path="{{ .Release.Name }}"))
    repository.commit(chart(template, values) | FOLDERS | {"top.yaml": application(name="dev", path="chart")})
    assert listed() == [("dev", None, "ok"), ("web", None, "ok")]


def test_an_application_in_values_is_the_root_of_the_chart_that_it_names(repository):
    top = application("path: apps\nhelm: {valueFiles: [values-dev.yaml]}", name="top")
    repository.commit(ROOT_CHART | {"argocd.yaml": extra_objects(top)})
    assert listed() == [("top", None, "ok"), ("web", None, "ok")]


def test_an_environment_that_comes_is_added_and_one_that_goes_is_not_compared(repository):
    repository.commit(ROOT_CHART)
    repository.commit({"apps/values-qa.yaml": "env: qa\n"})
    assert changes() == [("root", "qa", "added"), ("web", "qa", "unchecked")]
    assert [one["environment"] for one in report(*SINCE)["findings"]] == ["qa"]
    repository.commit({"apps/values-qa.yaml": None})
    assert changes() == []
    assert any("apps/values-qa.yaml any more" in notice for notice in report(*SINCE)["notices"])


@pytest.mark.parametrize("template", [MAKES_WEB, NEEDS_ENV])
def test_a_change_that_breaks_a_root_does_not_make_it_none(repository, template):
    repository.commit(chart(template, "env: dev\n", "apps") | WEB | HOSTS)
    repository.commit({"apps/values.yaml": "env:\n"})
    assert preflight("check", *SINCE).code == 1


def test_a_second_overlay_leaves_the_first_unchanged(repository):
    repository.commit(BASE | overlay("dev") | FOLDERS)
    repository.commit(overlay("prod"))
    assert changes() == [("web", "prod", "added")]


def test_committing_the_root_removes_nothing(repository):
    repository.commit(ROOT_CHART)
    repository.commit({"top.yaml": application("path: apps\nhelm: {valueFiles: [values-dev.yaml]}", name="top")})
    assert changes() == [("top", "", "added"), ("web", "", "added")]


def test_a_change_to_one_environments_values_shows_there_only(repository):
    repository.commit(ROOT_CHART)
    repository.commit({"web/values-prod.yaml": "host: other\n", "note.yaml": config_map()})
    assert changes() == [("web", "prod", "changed")]


def test_an_application_that_the_kustomization_beside_it_leaves_out_is_no_root(repository):
    files = {f"apps/{name}.yaml": application(name=name, path="none") for name in ("off", "more/off", "a", "more/b")}
    files |= {
        "apps/web.yaml": application(name="web", path="dev"),
        "apps/top.yaml": application(name="top", path="apps"),
    }
    files["apps/kustomization.yaml"] = "resources:\n  - web.yaml\n  # - off.yaml\n  # - more/off.yaml\n"
    repository.commit(files | FOLDERS)
    assert listed() == [("top", None, "ok"), ("web", None, "ok")]
    assert any(
        "did not start from apps/more/b.yaml and apps/more/off.yaml, " in notice
        for notice in report("--offline")["notices"]
    )
    repository.commit({"apps/top.yaml": None})
    assert listed() == [("web", None, "ok")]


@pytest.mark.parametrize("flags", [[], ["--environment", "prod"]])
def test_bisect_renders_a_file_as_the_application_below_the_root_does(repository, flags):
    root = MAKES_WEB + "      parameters: [{name: host, value: given}]\n"
    web = chart(config_map("web", "a: {{ required `a host` .Values.host }}{{ .Values.name | upper }}"), folder="web")
    values = {"web/values-dev.yaml": "name: a\n", "web/values-prod.yaml": "size: 1\nname: [a]\n"}
    repository.commit(ROOT_CHART | web | values | {"apps/templates/object.yaml": root, "web/values.yaml": "name: b\n"})
    assert preflight("bisect", "--offline", "--format", "json", "web/values-prod.yaml", *flags).json["lines"] == [2]
    assert preflight("bisect", "--offline", "web/values-dev.yaml").code == 0


def test_an_overlay_that_another_overlay_deploys_is_no_root(repository):
    patched = OVERLAYS["clusters/dev/kustomization.yaml"].replace('"dev"', '"clusters/dev"')
    top = {"top/kustomization.yaml": patched.replace("../../base", "a.yaml")}
    top["top/a.yaml"] = application(name="top", path="none")
    repository.commit(OVERLAYS | top)
    assert sorted(listed(), key=str) == [("top", None, "ok"), ("web", "prod", "ok"), ("web", None, "ok")]


def test_a_baseline_from_before_a_root_was_implied_still_accepts_a_broken_file(repository):
    repository.commit(WEB | HOSTS | {"web/values-prod.yaml": "host: [\n"})
    preflight("check", "--offline", "--write-baseline", "known.json")
    repository.commit({path: text for path, text in ROOT_CHART.items() if path.startswith("apps/")})
    assert found("--offline") == ["error helm-rejects-file web/values-prod.yaml:1"]
    assert found("--offline", "--baseline", "known.json") == []


def test_a_template_among_tests_is_not_called_unchecked(repository):
    repository.commit({f"{folder}/a.yaml": application(name=folder, path="${path}") for folder in ("tests", "live")})
    assert listed() == [("live", None, "unchecked")]


@pytest.mark.parametrize(("line", "code"), [("\tbroken: 1", 1), ("%{ endif }", 0)])
def test_values_that_are_not_yaml_fail_unless_they_are_a_template(repository, line, code):
    repository.commit({"argocd.yaml": f"{for_argocd_apps('web', 'dev')}{line}\n", "values.yaml": "a: 1\n"} | FOLDERS)
    outcome = preflight("check", "--offline")
    assert (outcome.code, "argocd.yaml:11" in outcome.out) == (code, bool(code)), outcome.out
