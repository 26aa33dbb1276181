import json

import pytest

from preflight.fetch.network import Network
from preflight.model.results import Status
from tests.builders import RELEASE_PROBE, Link, application, chart, config_map, write
from tests.render.walking import place, rendered, values, walk

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
CHART = chart(RELEASE_PROBE) | {"env/a.yaml": "a: 1\ncolour: red\n", "env/b.yaml": "b: 2\ncolour: blue\n"}
EXTRAS = CHART | {
    "chart/crds/x.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: x}\n",
    "chart/templates/test.yaml": "kind: Pod\napiVersion: v1\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\n",
}
SCHEMA = CHART | {"chart/values.schema.json": json.dumps({"properties": {"a": {"type": "string"}}})}
REF = {"ref": "values"}


def helm(**options):
    return {"path": "chart", "helm": options}


def template(text):
    return CHART | {"chart/templates/x.yaml": text}


SAME = {
    "defaults": (CHART, {"path": "chart"}),
    "top of the repository": ({path.removeprefix("chart/"): text for path, text in chart().items()}, {"path": "."}),
    "precedence": (
        CHART,
        helm(
            valueFiles=["../env/b.yaml", "/env/a.yaml"],
            values="b: 3\nc: 4",
            parameters=[{"name": "c", "value": "5"}, {"name": "d", "value": "6", "forceString": True}],
            fileParameters=[{"name": "e.f", "path": "../env/a.yaml"}],
        ),
    ),
    "values object": (CHART, helm(valuesObject={"é": ["on", 1e21, 0.5, "\u2028", None], "n": 12345678901})),
    "variables": (
        CHART,
        helm(parameters=[{"name": "a", "value": "$ARGOCD_APP_NAME-${ARGOCD_APP_SOURCE_PATH}$$x$y,z"}]),
    ),
    "variable in a path": (CHART | {"chart/demo.yaml": "a: 9"}, helm(valueFiles=["$ARGOCD_APP_NAME.yaml"])),
    "missing but ignored": (CHART, helm(valueFiles=["no.yaml", "../env/a.yaml"], ignoreMissingValueFiles=True)),
    "escapes in a file parameter": (CHART | {"[x]": "y"}, helm(fileParameters=[{"name": "a", "path": r"/\[x\]"}])),
    "release name": (CHART, helm(releaseName="other")),
    "own cluster": (CHART, helm(namespace="x", kubeVersion="v1.27.3+k3s", apiVersions=["example.com/v1"])),
    "definitions and tests": (EXTRAS, {"path": "chart"}),
    "skipped definitions and tests": (EXTRAS, helm(skipCrds=True, skipTests=True)),
    "helmignore": (template("{{") | {"chart/.helmignore": "x.yaml\n"}, {"path": "chart"}),
    "links": (
        CHART
        | {"t/x.yaml": config_map("x"), "chart/templates/t": Link("../../t"), "chart/v.yaml": Link("../env/a.yaml")},
        helm(valueFiles=["v.yaml"]),
    ),
    "override": (
        CHART | {"chart/.argocd-source.yaml": "helm: {parameters: [{name: a, value: b}]}"},
        helm(values="c: d"),
    ),
    "ref": (CHART, [helm(valueFiles=["$values/env/a.yaml"]), REF]),
    "ref with a path": (
        CHART | {"d/x.yaml": config_map("x")},
        [REF | {"path": "d"}, helm(valueFiles=["$values/env/b.yaml"])],
    ),
}
FAILING = {
    "missing value file": (CHART, helm(valueFiles=["no.yaml"]), "no.yaml: no such file or directory", "no.yaml"),
    "folder as value file": (CHART, helm(valueFiles=["../env"]), "is a directory", "../env"),
    "comma in a name": (CHART | {"chart/a,b.yaml": ""}, helm(valueFiles=["a,b.yaml"]), "chart/a: no such file", "a,b"),
    "value file above": (CHART, helm(valueFiles=["../../x.yaml"]), "outside repository root", "../../x.yaml"),
    "other scheme": (CHART, helm(valueFiles=["secrets://x.yaml"]), "scheme 'secrets' is not allowed", "secrets:"),
    "broken value file": (
        CHART | {"chart/v.yaml": "a: 1\nb: c: d\n"},
        helm(valueFiles=["v.yaml"]),
        "chart/v.yaml: error",
        "chart/v.yaml:2",
    ),
    "broken inline values": (CHART, helm(values="a: b: c"), "mapping values are not allowed", "a: b: c"),
    "broken defaults": (
        chart(values="a: 1\nb: c: d\n"),
        {"path": "chart"},
        "cannot load values.yaml",
        "chart/values.yaml:2",
    ),
    "broken parameter": (CHART, helm(parameters=[{"name": "a[x]", "value": "1"}]), "failed parsing --set data", "{"),
    "missing file parameter": (CHART, helm(fileParameters=[{"name": "a", "path": "no"}]), "no such file", '"no"'),
    "release name": (CHART, helm(releaseName="Not_valid"), "invalid release name", "Not_valid"),
    "helm 2": (CHART, helm(version="v2"), "version 'v2' is not supported", "v2"),
    "no chart": ({"chart/x.yaml": ""}, helm(releaseName="x"), "Chart.yaml: no such file or directory", "helm:"),
    "no version": (
        CHART | {"chart/Chart.yaml": "apiVersion: v2\nname: x\n"},
        {"path": "chart"},
        "version is required",
        "chart/Chart.yaml:1",
    ),
    "library": (chart(more="type: library\n"), {"path": "chart"}, "library charts are not installable", "path:"),
    "kube version": (chart(more="kubeVersion: '<1.20'\n"), {"path": "chart"}, "chart requires kubeVersion", "<1.20"),
    "required": (
        template('\n{{ required "set it" .Values.x }}'),
        {"path": "chart"},
        "set it",
        "chart/templates/x.yaml:2",
    ),
    "schema": (SCHEMA, helm(valueFiles=["../env/a.yaml"]), "values don't meet the specifications", "env/a.yaml:1"),
    "no kind": (template("a: b\n"), {"path": "chart"}, "Object 'Kind' is missing", "chart/templates/x.yaml:1"),
    "dangling link": (CHART | {"chart/x": Link("gone")}, {"path": "chart"}, "error evaluating symlink", "chart/x:1"),
    "ref in a list of one": (CHART, [helm(valueFiles=["$values/a.yaml"])], "no source has a 'ref' field", "$values"),
    "unknown ref": (
        CHART,
        [helm(valueFiles=["$value/a.yaml"]), REF],
        "not one of the available sources ($values)",
        "$value/",
    ),
    "missing in ref": (CHART, [helm(valueFiles=["$values/a.yaml"]), REF], "a.yaml: no such file", "$values/"),
    "two revisions": (
        CHART,
        [helm(valueFiles=["$values/env/a.yaml", "$more/env/b.yaml"]), REF, {"ref": "more", "targetRevision": "main"}],
        "cannot reference multiple revisions for the same repository",
        '"main"',
    ),
}


@pytest.mark.parametrize("release", ["2.12.3", "3.4.3"])
@pytest.mark.parametrize(("files", "source"), SAME.values(), ids=SAME)
def test_same_objects(compare, files, source, release):
    assert compare(files, source, release=release).objects


@pytest.mark.parametrize(("files", "source", "error", "at"), FAILING.values(), ids=FAILING)
def test_same_failure(compare, files, source, error, at):
    compare(files, source, error, at)


def test_globs(compare):
    assert values(compare(CHART, helm(valueFiles=["../env/*.yaml", "../env/a.yaml"])))["colour"] == "red"


def test_a_printed_value_leads_to_the_action_that_printed_it(compare):
    text = "{{- if true }}\nkind: Secret\nmetadata:\n  name: x\n  annotations:\n"
    text += "    {{- toYaml .Values.notes | nindent 4 }}\n{{- end }}"
    error = "contains non-string value in the map"
    compare(template(text), helm(values="notes: {a: b, port: 1}"), error, "chart/templates/x.yaml:6")


def test_value_file_by_url(compare, server):
    (server.folder / "v.yaml").write_text("colour: green\n")
    result = compare(CHART, helm(valueFiles=[f"{server.url}/v.yaml"]), network=Network(allowed_hosts=[server.host]))
    assert values(result) == {"colour": "green"}


def test_urls_follow_the_network_rule(tmp_path, server):
    schema = chart(folder="other") | {"other/values.schema.json": json.dumps({"$ref": f"{server.url}/schema.json"})}
    applications = (
        application(name="a", **helm(valueFiles=[f"{server.url}/v.yaml"]))
        + "---\n"
        + application(name="b", path="other")
    )
    results = rendered(tmp_path / "repository", CHART | schema | {"app.yaml": applications}, network=Network())
    assert ["--allow-host" in result.gap.message for result in results.values()] == [True, True]
    assert server.log == []


def test_helm_reads_nothing_of_this_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    monkeypatch.setenv("HELM_NAMESPACE", "hunter2")
    secret = tmp_path / "secret.json"
    secret.write_text('{"const": "hunter2"}')
    sources = {
        "name": helm(releaseName='x{{ env "TOKEN" }}{{ env "HELM_NAMESPACE" }}'),
        "parameter": helm(fileParameters=[{"name": f"a={secret},b", "path": "values.yaml"}]),
        "schema": {"path": "other"},
    }
    files = CHART | chart(folder="other") | {"other/values.schema.json": json.dumps({"$ref": secret.as_uri()})}
    results = rendered(
        tmp_path / "repository", files | {f"{n}.yaml": application(name=n, **s) for n, s in sources.items()}
    )
    assert results["name"].objects[0].string_at("data", "release") == "x/demo/1.0.0"
    assert results["parameter"].status is results["schema"].status is Status.UNCHECKED


def test_a_chart_that_needs_an_api_is_unchecked_until_the_apis_are_named(tmp_path):
    text = '{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "install it" }}{{ end }}'
    files = template(text) | {"app.yaml": application(name="demo", path="chart")}
    assert "--api-versions example.com/v1" in rendered(tmp_path, files)["demo"].gap.message
    assert rendered(tmp_path, {}, api_versions=("example.com/v1",))["demo"].status is Status.OK
    assert rendered(tmp_path, {}, api_versions=("other.com/v1",))["demo"].status is Status.FAILS


@pytest.mark.parametrize(("release", "seen"), [("2.12.3", "v1.31.0/false"), ("3.4.3", "v1.31.4/false")])
def test_older_controllers_drop_the_patch_number(tmp_path, release, seen):
    files = CHART | {"app.yaml": application(name="demo", path="chart")}
    result = rendered(tmp_path, files, release=release, kube_version="1.31.4")["demo"]
    assert result.objects[0].string_at("data", "cluster") == seen


def test_a_trial_render_with_other_content(tmp_path):
    walker = walk(write(tmp_path, CHART | {"app.yaml": application(name="demo", **helm(valueFiles=["../env/a.yaml"]))}))
    [result] = walker.run().applications.values()
    again = walker.prober.render(result, edits={"env/a.yaml": b"x: 1", "chart/values.yaml": b"z: 2"})
    assert values(again) == {"x": 1, "z": 2}
    assert place(again.objects[0].get("data", "release").location()) == "chart/templates/object.yaml:7"
    assert values(walker.prober.render(result)) == {"a": 1, "colour": "red"}
