"""What is checked when a generator's parameters cannot be had."""

import datetime

import pytest

from preflight.argocd.application import UNKNOWN
from preflight.model import limits
from tests.applicationsets.examples import CLUSTERS, labelled, listed, matrix, merge
from tests.applicationsets.support import application_set, expanded
from tests.harness.tools import program

PLUGIN = {"plugin": {"configMapRef": {"name": "a"}}}
PULL_REQUESTS = {"pullRequest": {"github": {"owner": "a", "repo": "b"}}}


def shown(expansion):
    return [list(app.node.get("metadata", "annotations").plain().values()) for app in expansion.applications]


@pytest.mark.parametrize(
    ("generator", "setting"), [(PLUGIN, "[generator-samples]"), ({"clusters": {}}, "cluster-secrets")]
)
def test_the_reason_names_the_setting(generator, setting):
    expansion = expanded(application_set("set", [matrix(listed({"a": "x"}), generator)], shows=["{{a}} {{name}}"]))
    assert setting in expansion.gap.message
    assert expansion.applications[0].missing_parameters == expansion.gap.message
    assert shown(expansion) == [[f"x {UNKNOWN}"]]


@pytest.mark.real
def test_only_what_depends_on_a_missing_parameter_is_unknown():
    shows = ["{{ upper .a }} {{ if .b }}1{{ end }} {{ $c := .c }}{{ $c }}"]
    document = application_set("set", [matrix(listed({"a": "x"}), PLUGIN)], shows=shows, goTemplate=True)
    assert shown(expanded(document, helm=program("helm"))) == [[f"X {UNKNOWN} {UNKNOWN}"]]


def test_a_value_that_a_merge_may_override_is_unknown():
    base, override = {"values": {"a": "1", "b": "1"}}, labelled(env="dev") | {"values": {"b": "2"}}
    generator = merge(["server"], {"clusters": base}, {"clusters": override})
    assert shown(expanded(application_set("set", [generator], shows=["{{values.a}} {{values.b}}"]))) == [
        [f"1 {UNKNOWN}"]
    ]


@pytest.mark.real
@pytest.mark.parametrize(("field", "path"), [("source: {path: b}", UNKNOWN), ("syncPolicy: {}", "chart")])
def test_a_patch_of_unknown_shape_hides_only_what_it_may_touch(field, path):
    document = application_set(
        "set", [PLUGIN], goTemplate=True, templatePatch=f"spec:\n{{{{ if .a }}}}\n  {field}\n{{{{ end }}}}"
    )
    [application] = expanded(document, helm=program("helm")).applications
    assert application.sources[0].string_at("path") == path


def test_a_sets_own_samples_win():
    samples = {"plugin": [{"a": "any"}], "set/plugin": [{"a": datetime.date(2020, 1, 2)}, {"a": 2}]}
    expansion = expanded(application_set("set", [PLUGIN], "{{a}}", ["{{a}}"]), generator_samples=samples)
    assert (shown(expansion), expansion.gap) == ([["2020-01-02"], ["2"]], None)


def test_what_a_sample_leaves_out_is_unknown():
    document = application_set("set", [PULL_REQUESTS], shows=["{{ .number }} {{ .head_sha }}"], goTemplate=True)
    expansion = expanded(document, generator_samples={"pullRequest": [{"number": 7}]})
    assert shown(expansion) == [[f"7 {UNKNOWN}"]]
    assert "`head_sha`" in expansion.gap.message


def test_secrets_in_the_repository_may_not_be_all():
    found, lacking = (application_set("set", [{"clusters": labelled(env=env)}], "{{name}}") for env in ("dev", "test"))
    assert [application.name for application in expanded(found, secrets=CLUSTERS).applications] == ["set-dev"]
    assert "cluster-secrets" in expanded(lacking, secrets=CLUSTERS).gap.message


def test_only_functions_need_helm():
    simple, other = (
        application_set("set", [listed({"a": "x"})], text, goTemplate=True) for text in ("{{ .a }}", "{{ lower .a }}")
    )
    assert expanded(simple).applications[0].name == "set-x"
    assert "helm" in expanded(other).gap.message


def test_a_matrix_past_the_limit_is_unchecked():
    many = listed(*({"a": str(number)} for number in range(200)))
    other = listed(*({"b": str(number)} for number in range(200)))
    expansion = expanded(application_set("set", [matrix(many, other)]))
    assert f"{limits.APPLICATIONS:,}" in expansion.gap.message


@pytest.mark.real
def test_a_template_that_never_ends_is_unchecked():
    endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"
    document = application_set("set", [listed({"a": "x"})], endless, goTemplate=True)
    assert "did not finish" in expanded(document, helm=program("helm"), process_seconds=2).gap.message
