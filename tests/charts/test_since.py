"""A pull request to a chart."""

import pytest

from tests.builders import REPO_URL, application
from tests.charts.samples import (
    CLAIM,
    CONFIG_MAP,
    DEPLOYMENT,
    LARGE_CRD,
    NEEDS_HOST,
    SIZED,
    STATEFUL_SET,
    USES_LIBRARY,
    chart,
    library,
)
from tests.command import found, preflight, report

pytestmark = pytest.mark.real
SINCE = ("--since", "HEAD^", "--repo-url", REPO_URL)
TEMPLATE = "charts/web/templates/object.yaml"


def changes(*words):
    listed = preflight("diff", "--format", "json", *SINCE, *words).json["applications"]
    return {
        one["name"]: [field["after"] for it in one["objects"] for field in it["fields"]] or one["change"]
        for one in listed
    }


def test_only_touched_charts_and_the_users_of_a_library_are_rendered(repository):
    user = chart('{{ include "it" . }}', more=USES_LIBRARY)
    repository.commit(library(CONFIG_MAP) | user | chart("{{", name="other"))
    repository.commit(library(CONFIG_MAP + "{{ nope }}\n"))
    assert [one["name"] for one in report(*SINCE)["applications"]] == ["web"]
    assert found(*SINCE) == ["error render-fails charts/common/templates/_it.tpl:6"]


def test_defaults_that_named_an_object_must_still_name_it(repository):
    template = CONFIG_MAP.replace(".Release.Name", ".Values.name")
    repository.commit(chart(template, "name: a\n"))
    repository.commit(chart(template, "name:\n"))
    assert [line.split()[:2] for line in found(*SINCE)] == [["error", "sync-fails"]]
    repository.commit(chart(template, "name:\n", version="1.0.1"))
    assert found(*SINCE) == []


def test_defaults_that_rendered_before_must_still_render(repository):
    repository.commit(chart(CONFIG_MAP))
    repository.commit(chart(NEEDS_HOST))
    assert found(*SINCE) == [f"error render-fails {TEMPLATE}:6"]
    repository.commit(chart(NEEDS_HOST, version="1.0.1"))
    assert (found(*SINCE), report(*SINCE)["applications"][0]["status"]) == ([], "unchecked")


@pytest.mark.parametrize(("version", "severity"), [("1.1.0", "warning"), ("2.0.0", "note")])
def test_a_selector_that_changes(repository, one_api_server, version, severity):
    repository.commit(chart(DEPLOYMENT, SIZED))
    repository.commit(chart(DEPLOYMENT, SIZED.replace("shop", "store"), version=version))
    (finding,) = report(*SINCE)["findings"]
    assert [finding[field] for field in ("severity", "path", "line")] == [severity, "charts/web/values.yaml", 1]
    assert "users must first delete Deployment/web" in finding["fix"]


@pytest.mark.parametrize(("version", "severity"), [("1.1.0", "warning"), ("2.0.0", "note")])
def test_a_claim_that_is_renamed(repository, one_api_server, version, severity):
    repository.commit(chart(CLAIM))
    repository.commit(chart(CLAIM.replace("-data", "-storage"), version=version))
    assert found(*SINCE) == [f"{severity} chart-loses-claim {TEMPLATE}:4"]


@pytest.mark.parametrize("has_application", [True, False])
@pytest.mark.parametrize(
    ("claims", "advice"),
    [
        ("[storage, logs]", "copy the data of the claims data-db-N to claims named storage-db-N"),
        ("[logs]", "save the data of the claims data-db-N,"),
        ("[]", "save the data of the claims data-db-N and logs-db-N,"),
        ("[data, logs, more]", "keeps its Pods and claims"),
    ],
)
def test_a_claim_template_that_goes(repository, one_api_server, has_application, claims, advice):
    template = STATEFUL_SET.replace("{{ .Release.Name }}", "db")
    app = {"app.yaml": application("path: charts/web")} if has_application else {}
    repository.commit(chart(template, f"{SIZED}claims: [data, logs]\n") | app)
    repository.commit(chart(template, f"{SIZED}claims: {claims}\n"))
    (fix,) = [one["fix"] for one in report(*SINCE)["findings"] if one["rule"] == "field-immutable"]
    assert advice in fix and ("keeps its" in fix) == ("keeps its" in advice)


@pytest.mark.parametrize(
    ("app", "claim", "expected"),
    [
        ("shop", "-data", []),
        ("store", "-data", ["warning field-immutable stable/web/values.yaml:1"]),
        ("shop", "-storage", ["warning chart-loses-claim stable/web/templates/claim.yaml:4"]),
    ],
)
def test_a_chart_whose_folder_moves_is_upgraded_too(repository, one_api_server, app, claim, expected):
    before = chart(DEPLOYMENT, SIZED, files={"templates/claim.yaml": CLAIM})
    after = chart(DEPLOYMENT, SIZED.replace("shop", app), files={"templates/claim.yaml": CLAIM.replace("-data", claim)})
    repository.commit(before)
    repository.commit(dict.fromkeys(before) | {path.replace("charts/", "stable/"): it for path, it in after.items()})
    assert found(*SINCE) == expected


def test_an_edit_to_ci_values_is_no_upgrade(repository, one_api_server):
    claim = {"templates/claim.yaml": CLAIM.replace("data", "{{ .Values.app }}")}
    repository.commit(
        chart(DEPLOYMENT, SIZED, files=claim | {"ci/a-values.yaml": "app: one\n", "ci/b-values.yaml": ""})
    )
    repository.commit({"charts/web/ci/a-values.yaml": "app: two\n", "charts/web/ci/b-values.yaml": None})
    assert found(*SINCE) == []


def test_new_ci_values_do_not_make_an_old_fault_new(repository, one_api_server):
    repository.commit(chart(CONFIG_MAP, files={"crds/widget.yaml": LARGE_CRD}))
    repository.commit({"charts/web/ci/a-values.yaml": "a: 1\n"})
    assert [line for line in found(*SINCE) if not line.startswith("note")] == []


def test_removing_a_chart_deletes_nothing(repository):
    repository.commit(chart(CLAIM))
    repository.commit(dict.fromkeys(chart(CLAIM)))
    assert (found(*SINCE), changes()) == ([], {"web": "removed"})


def test_the_diff_has_each_set_of_values(repository):
    sets = {"ci/small-values.yaml": "memory: 1Mi\n", "ci/same-values.yaml": ""}
    repository.commit(chart(DEPLOYMENT, SIZED, files=sets) | chart(CONFIG_MAP, name="other"))
    repository.commit({"charts/web/values.yaml": SIZED.replace("1Gi", "2Gi")})
    assert changes() == {"web": ["2Gi"], "web (ci/same-values.yaml)": ["2Gi"]}


def test_a_chart_does_not_come_or_go_with_its_application(repository):
    repository.commit(chart(CONFIG_MAP))
    repository.commit({"app.yaml": application("path: charts/web")} | chart(CONFIG_MAP, version="1.0.1"))
    assert changes() == {"demo": "added"}


def test_the_diff_speaks_of_charts_and_of_no_sync_policy(repository):
    repository.commit(chart(DEPLOYMENT, SIZED, files={"templates/claim.yaml": CLAIM, "ci/old-values.yaml": ""}))
    repository.commit({"charts/web/templates/claim.yaml": None, "charts/web/ci/old-values.yaml": None})
    text = preflight("diff", *SINCE).out
    assert text.startswith("1 chart render changed, 1 removed.") and "Application" not in text
    assert "\ndeleted: 1\n" in text and "a sync that prunes may delete it" in text


def test_a_gitops_repository_shows_an_undeployed_chart_only_if_it_is_named(repository):
    used = chart(CONFIG_MAP, name="used") | {"app.yaml": application("path: charts/used")}
    repository.commit(chart(DEPLOYMENT, SIZED) | used)
    repository.commit({"charts/web/values.yaml": SIZED.replace("1Gi", "2Gi")})
    whole = preflight("diff", "--exit-code", *SINCE)
    assert (whole.code, "no Application deploys charts/web" in whole.out) == (0, True)
    (named,) = preflight("diff", "charts/web", "--format", "json", *SINCE).json["applications"]
    assert (named["kind"], named["objects"][0]["fields"][0]["cause"]["line"]) == ("Chart", 2)


def test_an_example_of_an_application_does_not_hide_the_charts(repository):
    example = application("repoURL: https://charts.example.com\nchart: web\ntargetRevision: 1.0.0")
    repository.commit(chart(DEPLOYMENT, SIZED) | {"examples/app.yaml": example})
    repository.commit({"charts/web/values.yaml": SIZED.replace("1Gi", "2Gi")})
    assert changes("--offline") == {"web": ["2Gi"]}
