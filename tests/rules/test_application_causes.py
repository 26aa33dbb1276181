"""Each cause of a failure is reported, on the line where it can be corrected. ` #<` marks those lines."""

import pytest

from tests.builders import HERE, application, chart, config_map, write_marked
from tests.rules.checking import marks_for, run

BROKEN = "apiVersion: v1\nkind: ConfigMap\nmetadata: a: b #<\n"
ANNOTATED = config_map(metadata="annotations: {{ toJson .Values.annotations }}")
CHILD = application("path: {{ .path }}").replace("name: demo\n", "name: {{ .name }}\n")
CHILDREN = "{{ range .Values.apps }}\n---\n" + CHILD + "{{ end }}\n"
APP = application("path: m")
MANIFESTS = {"m/a.yaml": config_map()}

SEVERAL = {
    "files": {"app.yaml": APP, "m/a.yaml": BROKEN, "m/b.yaml": BROKEN},
    "a file after values": {
        "app.yaml": APP,
        "m/values.yaml": "a:\n  kind: D\n  apiVersion: v\n  # metadata: #<\n",
        "m/z.yaml": BROKEN,
    },
    "a file and an annotation": {
        "app.yaml": APP,
        "m/a.yaml": BROKEN,
        "m/b.yaml": config_map(metadata="annotations: {a: 1} #<"),
    },
    "an annotation and a label": {
        "app.yaml": APP,
        "m/a.yaml": config_map(metadata="annotations: {a: 1} #<\nlabels: {b: 2} #<"),
    },
    "annotations of two objects": {"app.yaml": application("path: chart")}
    | chart(f"{ANNOTATED}---\n{ANNOTATED.replace('probe', 'other')}", values="annotations:\n  a: 1 #<\n  b: true #<"),
    "a map of any name": {"app.yaml": application("path: chart")}
    | chart(ANNOTATED.replace(".annotations", ".extra"), values="extra:\n  a: 1 #<\n  b: 2 #<"),
    "values that a template prints": {"app.yaml": application("path: chart")}
    | chart(
        config_map(metadata="annotations:\n  a: {{ .Values.port }}\n  b: {{ .Values.scrape }}"),
        values="port: 1 #<\nscrape: true #<",
    ),
    "value files": {"app.yaml": application("path: chart\nhelm:\n  valueFiles:\n  - a.yaml #<\n  - b.yaml #<")}
    | chart(),
    "sources": {"app.yaml": application("path: one #<", "path: two #<")},
    "children of a chart": {"app.yaml": application("path: chart")}
    | MANIFESTS
    | chart(CHILDREN, values="apps:\n- {name: a, path: m}\n- name: b\n  path: nope #<\n- name: c\n  path: nope #<"),
    "nameless Applications": MANIFESTS
    | {f"{name}.yaml": APP.replace("metadata:\n  name: demo", f"metadata: {name} #<") for name in ("a", "b")},
    "types": MANIFESTS
    | {
        "a.yaml": APP.replace("v1alpha1", "v1 #<"),
        "b.yaml": APP.replace("kind: Application", "kind: application #<"),
        "c.yaml": APP,
    },
}


def raised(folder, *flags):
    return [found for found in run(folder, *flags)["findings"] if found["severity"] != "note"]


def lines(findings):
    return sorted(f"{found['path']}:{found['line']}" for found in findings)


@pytest.mark.parametrize("files", [pytest.param(one, id=name, marks=marks_for(one)) for name, one in SEVERAL.items()])
def test_each_cause_is_one_error(files, tmp_path):
    marked = write_marked(tmp_path, files)
    findings = raised(tmp_path)
    assert lines(findings) == sorted(marked)
    assert {found["severity"] for found in findings} == {"error"}


@pytest.mark.real
def test_a_second_cause_leaves_the_fingerprint_of_the_first(tmp_path):
    def fingerprints(annotations):
        write_marked(
            tmp_path, {"app.yaml": application("path: chart")} | chart(ANNOTATED, values=f"annotations: {annotations}")
        )
        return {found["fingerprint"] for found in raised(tmp_path)}

    assert set() < fingerprints("{b: 2}") < fingerprints("{a: 1, b: 2}")


def test_all_annotations_of_a_manifest_are_quoted_at_once(tmp_path):
    write_marked(tmp_path, {"app.yaml": APP, "m/a.yaml": config_map(metadata="annotations: {a: 1, b: 2}")})
    assert raised(tmp_path, "--fix") == []
    assert '{a: "1", b: "2"}' in (tmp_path / "m/a.yaml").read_text()


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("apps/cache.yaml", "apps/database.yaml", ["application-repeated"]),
        ("apps/web-east.yaml", "apps/web-west.yaml", []),
        ("apps/dev.yaml", "apps/prod.yaml", []),
        ("east/web.yaml", "west/web.yaml", []),
    ],
)
def test_committed_namesakes(first, second, expected, tmp_path):
    write_marked(tmp_path, MANIFESTS | {first: APP, second: application("path: m\ndirectory: {recurse: true}")})
    assert [found["rule"] for found in raised(tmp_path)] == expected


@pytest.mark.real
def test_overlays_of_one_application_are_alternatives(tmp_path):
    files = {"base/app.yaml": APP, "base/kustomization.yaml": "resources: [app.yaml]\n"}
    for name in ("east", "west"):
        patch = f"{{target: {{kind: Application}}, patch: '- {{op: add, path: /spec/project, value: {name}}}'}}"
        files[f"{name}/kustomization.yaml"] = f"resources: [../base]\npatches: [{patch}]\n"
    write_marked(tmp_path, MANIFESTS | files)
    report = run(tmp_path)
    assert (report["findings"], [one["environment"] for one in report["applications"]]) == ([], ["east", "west"])


@pytest.mark.parametrize(
    ("folder", "is_offered"), [("apps/billing/prod", False), ("apps/shops/prod", True), ("old/apps/shop/prod", True)]
)
def test_the_folder_that_is_offered_for_a_missing_one(folder, is_offered, tmp_path):
    files = {"app.yaml": application("path: apps/shop/prod"), f"{folder}/a.yaml": config_map()}
    write_marked(tmp_path, files)
    assert [folder in found["fix"] for found in raised(tmp_path)] == [is_offered]


@pytest.mark.parametrize(("cluster", "expected"), [("in-cluster", ["application-repeated"]), ("west", [])])
def test_namesakes_below_one_root(cluster, expected, tmp_path):
    def parent(name):
        return application(f"path: {name}").replace("name: demo\n", f"name: {name}\n")

    files = {
        "app.yaml": parent("teams"),
        "teams/a.yaml": parent("a"),
        "teams/b.yaml": parent("b").replace(HERE, f"name: {cluster}"),
    }
    write_marked(tmp_path, files | MANIFESTS | {"a/app.yaml": APP, "b/app.yaml": APP.replace("default", "other")})
    assert [found["rule"] for found in raised(tmp_path)] == expected
