import pytest

from preflight.model.results import Status
from tests.builders import Link, application, config_map
from tests.render.walking import names, rendered

A, B, C = config_map("a"), config_map("b"), config_map("c")
TREE = {"d/a.yaml": A, "d/sub/b.yml": B, "d/sub/deep/c.yaml": C, "d/notes.txt": "kind: ["}
OBJECT = "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: %s}}"


def jsonnet(**options):
    return {"path": "d", "directory": {"jsonnet": options}}


SAME = {
    "flat": (TREE, {"path": "d"}, "a"),
    "recurse": (TREE, {"path": "./d/", "directory": {"recurse": True}}, "abc"),
    "include": (TREE, {"path": "d", "directory": {"recurse": True, "include": "{a.*,*/c.yaml}"}}, "ac"),
    "exclude": (TREE, {"path": "d", "directory": {"recurse": True, "exclude": "sub/*"}}, "a"),
    "top of the repository": ({"a.yaml": A}, {"path": "."}, "a"),
    "links": ({"x/b.yaml": B, "d/b.yaml": Link("../x/b.yaml"), "d/c.yaml": Link("gone")}, {"path": "d"}, "b"),
    "link to a folder": (
        TREE | {"e/d": Link("../d"), "e/b.yaml": B},
        {"path": "e", "directory": {"recurse": True}},
        "b",
    ),
    "path is a link": (TREE | {"e": Link("d")}, {"path": "e"}, ""),
    "override": (TREE | {"d/.argocd-source-demo.yaml": "directory: {recurse: true}"}, {"path": "d"}, "abc"),
    "windows": ({"d/a.yaml": (A + "---\n" + B).replace("\n", "\r\n").encode("utf-16")}, {"path": "d"}, "ab"),
    "skipped": ({"d/a.yaml": A, "d/b.jsonnet": "// +argocd:skip-file-rendering\n["}, {"path": "d"}, "a"),
    "jsonnet list": ({"d/x.jsonnet": f"[{OBJECT % 'n'} for n in ['a', 'b']] + [null]"}, {"path": "d"}, "ab"),
    "jsonnet arguments": (
        {"d/x.jsonnet": f"function(n, m) [{OBJECT % 'x'} for x in [n, m, std.extVar('e')[0]]]"},
        jsonnet(
            tlas=[{"name": "n", "value": "a"}, {"name": "m", "value": "'b'", "code": True}],
            extVars=[{"name": "e", "value": "$ARGOCD_APP_NAME"}],
        ),
        "abd",
    ),
    "jsonnet libraries": (
        {
            "d/x.jsonnet": OBJECT % "import 'n.libsonnet'",
            "l/n.libsonnet": "'a'",
            "m/n.libsonnet": "importstr '../t'",
            "t": "b",
        },
        jsonnet(libs=["l", "m"]),
        "b",
    ),
}
FAILING = {
    "no such path": (TREE, {"path": "e"}, "e: app path does not exist", "path:"),
    "path is a file": (TREE, {"path": "d/a.yaml"}, "app path is not a directory", "path:"),
    "absolute path": (TREE, {"path": "/d"}, "app path is absolute", "path:"),
    "path above": (TREE, {"path": "../d"}, "app path outside root", "path:"),
    "link out": (TREE | {"x/out": Link("../../y")}, {"path": "d"}, "out-of-bounds symlinks. file: x/out", "x/out:1"),
    "broken file": ({"d/a.yaml": A + "---\nx: y: z\n"}, {"path": "d"}, 'Failed to unmarshal "a.yaml"', "d/a.yaml:8"),
    "too large": (
        {f"d/{n}.yaml": "#" * 5_100_000 for n in "ab"},
        {"path": "d"},
        "exceeded max combined manifest file size",
        "path:",
    ),
    "two types": (
        TREE,
        {"path": "d", "directory": {"recurse": True}, "helm": {"releaseName": "x"}},
        "multiple application sources defined: Helm,Directory",
        "directory:",
    ),
    "empty override": (TREE | {"d/.argocd-source.yaml": "# x\n"}, {"path": "d"}, "Invalid JSON Patch", "# x"),
    "broken override": (
        TREE | {"d/.argocd-source.yaml": "directory:\n  recurse: 'yes'\n"},
        {"path": "d"},
        "json: cannot unmarshal string into Go struct field",
        "d/.argocd-source.yaml:2",
    ),
    "jsonnet error": (
        {"d/x.jsonnet": "\nerror 'no'"},
        {"path": "d"},
        'evaluate jsonnet "x.jsonnet": RUNTIME ERROR: no',
        "d/x.jsonnet:2",
    ),
    "jsonnet syntax": ({"d/x.jsonnet": "{\na b}"}, {"path": "d"}, "Failed to evaluate jsonnet", "d/x.jsonnet:2"),
    "jsonnet without kind": (
        {"d/x.jsonnet": "{a: 1}"},
        {"path": "d"},
        "Failed to unmarshal generated json",
        "d/x.jsonnet:1",
    ),
    "jsonnet library above": ({"d/x.jsonnet": "[]"}, jsonnet(libs=["../l"]), "outside repository root", "../l"),
}


@pytest.mark.real
@pytest.mark.parametrize(("files", "source", "expected"), SAME.values(), ids=SAME)
def test_same_objects(compare, files, source, expected):
    assert names(compare(files, source)) == list(expected)


@pytest.mark.real
@pytest.mark.parametrize(("files", "source", "error", "at"), FAILING.values(), ids=FAILING)
def test_same_failure(compare, files, source, error, at):
    compare(files, source, error, at)


@pytest.mark.parametrize("path", ["../../secret", "{folder}/secret", "../.git/config"])
def test_jsonnet_imports_nothing_from_outside(tmp_path, path):
    (tmp_path / "secret").write_text("hunter2")
    program = OBJECT % f"importstr '{path.format(folder=tmp_path)}'"
    files = {"app.yaml": application(name="demo", path="d"), "d/x.jsonnet": program, ".git/config": "[hunter2]"}
    result = rendered(tmp_path / "repository", files)["demo"]
    assert "couldn't open import" in result.failure.error


def test_endless_jsonnet_is_stopped(tmp_path):
    endless = "local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(99)"
    files = {"app.yaml": application(name="demo", path="d"), "d/x.jsonnet": endless}
    result = rendered(tmp_path, files, process_seconds=1)["demo"]
    assert result.status is Status.UNCHECKED
    assert "did not finish" in result.gap.message


def test_every_broken_file_is_kept_for_the_rules(tmp_path):
    files = {"app.yaml": application(name="demo", path="d"), "d/a.yaml": A + "---\n[", "d/b.yaml": B + "---\n["}
    source = rendered(tmp_path, files)["demo"].sources[0]
    assert [item.path for item in source.directory_files if item.decoding.error] == ["a.yaml", "b.yaml"]
