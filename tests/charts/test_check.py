"""`check` on charts that no Application reaches."""

import pytest

from tests.builders import REPO_URL, application, chart_yaml, write
from tests.charts.samples import (
    ANNOTATED,
    CONFIG_MAP,
    DEPLOYMENT,
    LARGE_CRD,
    NEEDS_HOST,
    SIZED,
    USES_LIBRARY,
    chart,
    library,
)
from tests.command import found, preflight, report
from tests.servers.content import tarball

pytestmark = pytest.mark.real
TEMPLATE = "charts/web/templates/object.yaml"


def statuses(*words):
    return {one["name"]: one["gap"] or one["status"] for one in report(*words)["applications"]}


def test_each_set_of_values_is_listed(repository):
    files = {"ci/ha-values.yaml": "host: b\n", "ci/plain.yml": "host: c\n", "ci/secret.yaml": CONFIG_MAP}
    repository.commit(chart(NEEDS_HOST, "host: a\n", files=files))
    assert [(one["kind"], one["name"], one["path"], one["objects"]) for one in report()["applications"]] == [
        ("Chart", "web", "charts/web/Chart.yaml", 1),
        ("Chart", "web (ci/ha-values.yaml)", "charts/web/ci/ha-values.yaml", 1),
        ("Chart", "web (ci/plain.yml)", "charts/web/ci/plain.yml", 1),
    ]


@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n"), "\ufeff{}".format])
def test_a_template_that_does_not_parse_is_one_error_for_all_sets(repository, saved):
    files = chart(CONFIG_MAP + "data: {{ nope 1 }}\n", files={"ci/a-values.yaml": "a: 1\n"})
    repository.commit({path: saved(text) for path, text in files.items()})
    (finding,) = report()["findings"]
    assert (finding["severity"], finding["path"], finding["line"]) == ("error", TEMPLATE, 5)
    assert [one["name"] for one in finding["applications"]] == ["web", "web (ci/a-values.yaml)"]


@pytest.mark.parametrize(
    ("template", "schema"),
    [
        (NEEDS_HOST, None),
        (CONFIG_MAP + "data: {a: {{ .Values.global.host }} }\n", None),
        (CONFIG_MAP + "data: {a: {{ .Values.token | b64enc }} }\n", None),
        (CONFIG_MAP + "data:\n  image: nginx:{{ .Values.tag }}\n", None),
        (CONFIG_MAP + "data:\n  {{ .Values.host }}: a\n", None),
        (CONFIG_MAP.replace(".Release.Name", ".Values.host"), None),
        (CONFIG_MAP.replace(".Release.Name", ".Values.host | quote"), None),
        (CONFIG_MAP, '{"required": ["token"]}'),
        (CONFIG_MAP, '{"properties": {"host": {"minLength": 1}}}'),
    ],
)
def test_defaults_that_lack_a_value_are_unchecked(repository, template, schema):
    repository.commit(chart(template, 'host: ""\n', files={"values.schema.json": schema}))
    assert (statuses(), found()) == ({"web": "values-needed"}, [])
    assert preflight("check", "--strict").code == 1


@pytest.mark.parametrize("folder", ["", "charts/db/"])
@pytest.mark.parametrize(
    ("schema", "line", "words"),
    [
        ('{\n"type": "object",\n}\n', 2, "not valid JSON"),
        ('{\n"type": "object"\n"title": "a"}\n', 3, "not valid JSON"),
        ('{\n"type": "object"\n', 2, "not valid JSON"),
        ("{}\n}\n", 2, "not valid JSON"),
        ("", 1, "not valid JSON"),
        ('{"properties": {\n"host": {\n"type": "text"}}}\n', 3, "no valid schema"),
        ('{"properties": {\n"host": {"$ref": "#/gone"}}}\n', 2, "no valid schema"),
    ],
)
def test_a_broken_schema_is_reported_on_its_own_line(repository, folder, schema, line, words):
    files = {"charts/db/Chart.yaml": chart_yaml("db"), f"{folder}values.schema.json": schema}
    repository.commit(chart(CONFIG_MAP, 'host: ""\n', files=files))
    (finding,) = report()["findings"]
    assert (finding["path"], finding["line"]) == (f"charts/web/{folder}values.schema.json", line)
    assert words in finding["message"]


@pytest.mark.parametrize(
    "template", [CONFIG_MAP + "data:\n  a: {{ .Values.a }}\n", CONFIG_MAP.replace("name:", "nmae:")]
)
def test_a_fault_that_no_missing_value_explains_is_an_error(repository, template):
    repository.commit(chart(template, 'a: "b: c"\n'))
    assert [line.split()[0] for line in found()] == ["error"]


def test_defaults_of_the_wrong_type_are_an_error(repository):
    schema = {"values.schema.json": '{"properties": {"replicas": {"type": "integer"}}}'}
    repository.commit(chart(CONFIG_MAP, "replicas: two\n", files=schema))
    assert [line.rpartition(" ")[0] for line in found()] == ["error render-fails"]


def test_ci_values_that_fail_are_an_error(repository):
    repository.commit(chart(NEEDS_HOST, files={"ci/bad-values.yaml": "a: 1\n", "ci/good-values.yaml": "host: a\n"}))
    (finding,) = report()["findings"]
    assert (finding["severity"], finding["application"]) == ("error", "web (ci/bad-values.yaml)")
    assert "charts/web/ci/bad-values.yaml" in [place["path"] for place in finding["related"]]


@pytest.mark.parametrize("path", ["values.yaml", "ci/a-values.yaml"])
def test_values_that_do_not_parse_are_one_finding(repository, path):
    repository.commit(chart(CONFIG_MAP, files={"ci/b-values.yaml": "", path: "a: 1\n b: 2\n"}))
    assert found() == [f"error helm-rejects-file charts/web/{path}:2"]


def test_what_another_tool_fills_in_or_cannot_be_fetched_is_unchecked(repository):
    remote = "dependencies:\n- {name: db, version: 1.0.0, repository: 'https://charts.example.com'}\n"
    templated = {"ci/a-values.yaml": "image: {{ .Image }}\n"}
    repository.commit(chart(CONFIG_MAP, files=templated) | chart(CONFIG_MAP, name="shop", more=remote))
    assert statuses("--offline") == {"shop": "offline", "web": "ok", "web (ci/a-values.yaml)": "placeholder"}
    assert preflight("check", "--offline", "--fail-on", "warning").code == 0


def test_kubernetes_is_as_new_as_the_chart_demands_unless_it_is_named(repository):
    repository.commit(chart(CONFIG_MAP, more='kubeVersion: ">=1.33.0-0"\n'))
    assert (statuses(), statuses("--kube-version", "1.29")) == ({"web": "ok"}, {"web": "cluster-apis"})


def test_the_rules_on_helm_apply_to_a_published_charts_own_templates(repository):
    template = CONFIG_MAP + 'data:\n  a: {{ randAlphaNum 9 | quote }}\n  b: "{{ lookup "v1" "Pod" "" "" | len }}"\n'
    repository.commit(chart(template, more="home: https://example.com\n"))
    assert sorted(found()) == [f"warning lookup-finds-nothing {TEMPLATE}:7", f"warning output-varies {TEMPLATE}:6"]


def test_output_that_argocd_rejects_is_on_the_line_of_the_value(repository):
    repository.commit(chart(ANNOTATED, "notes: {a: b}\n", files={"ci/a-values.yaml": "notes:\n  tier: 1\n"}))
    assert found() == ["error output-rejected charts/web/ci/a-values.yaml:2"]


def test_a_library_is_checked_through_its_users(repository):
    repository.commit(library("{{ nope }}\n"))
    assert (statuses(), "none here uses charts/common" in report()["notices"][0]) == ({}, True)
    repository.commit(chart('{{ include "it" . }}', more=USES_LIBRARY))
    assert (statuses(), found()) == ({"web": "fails"}, ["error render-fails charts/common/templates/_it.tpl:2"])


def test_which_charts_are_not_rendered_by_themselves(repository):
    inner = {path.replace("charts/", "charts/web/charts/"): text for path, text in chart("", name="inner").items()}
    vendored = {f"base/{path}": text for path, text in chart("{{", name="vendored").items()}
    others = {
        "base/kustomization.yaml": "helmCharts:\n- name: vendored\n",
        ".preflight.toml": 'exclude = ["charts/old"]\n',
        "app.yaml": application("path: charts/used"),
    }
    repository.commit(
        chart(CONFIG_MAP) | chart("{{", name="old") | chart(CONFIG_MAP, name="used") | inner | vendored | others
    )
    assert statuses("--repo-url", REPO_URL) == {"demo": "ok", "web": "ok"}
    assert statuses("--repo-url", REPO_URL, "--app", "app.yaml") == {"demo": "ok"}
    assert statuses("--repo-url", REPO_URL, "charts/web") == {"web": "ok"}


def test_a_chart_that_makes_applications_only_when_told_to_keeps_its_notice(repository):
    repository.commit(chart("{{ if .Values.on }}\n" + application("path: nowhere") + "{{ end }}"))
    assert (statuses(), preflight("check", "--strict").code) == ({"web": "ok"}, 1)
    assert "whose templates make Applications" in report()["notices"][0]


def test_an_archive_and_a_git_url_get_the_same(repository, tmp_path):
    files = chart(CONFIG_MAP + "{{ nope }}\n")
    repository.commit(files)
    write(tmp_path, {"web.tgz": tarball({path.removeprefix("charts/"): text for path, text in files.items()})})
    for target in (tmp_path / "web.tgz", repository.url):
        assert (statuses(target), found(target)[0].endswith("templates/object.yaml:5")) == ({"web": "fails"}, True)


def test_each_chart_syncs_in_a_cluster_of_its_own(repository, one_api_server):
    web = chart(DEPLOYMENT, SIZED, files={"ci/big-values.yaml": "memory: 2GB\n", "ci/same-values.yaml": ""})
    repository.commit(web | chart(CONFIG_MAP, name="operator", files={"crds/widget.yaml": LARGE_CRD}))
    assert sorted(found()) == [
        "error object-refused charts/operator/crds/widget.yaml:4",
        "error object-refused charts/web/ci/big-values.yaml:1",
    ]
    assert [one["sync"] for one in report()["applications"]] == ["fails", "ok", "fails", "ok"]
    assert "2 of 4 chart installs will sync, 2 will not" in preflight("check").out
