"""A small repository with one of everything, and the changes that people make to such repositories."""

import json
import os
import shutil

from tests.builders import REPO_URL, Link, application, application_set, config_map, write

TEMPLATE = '{{ if eq .Values.mode "bad" }}{{ fail "bad mode" }}{{ end }}\n' + config_map(
    "web", {"mode": "{{ .Values.mode }}"}
)
CHILDREN = (
    "{{ range $name, $path := .Values.children }}\n---\n"
    + application(name="{{ $name }}", path="{{ $path }}")
    + "{{ end }}"
)
VALUES = [
    "mode: good\n",
    "mode: bad\n",
    "mode: good\nmode: fine\n",
    "mode: good\nmdoe: bad\n",
    "mode: good\n# apiVersion:\n# kind:\n# metadata:\n",
    "mode: [\n",
    "mode: good\nmode: fine # preflight: ignore[duplicate-key]\n",
    "mode: good # preflight: ignore[duplicate-key]\n",
]
MANIFESTS = [
    config_map("x"),
    config_map("y"),
    config_map("x") + "data: {}\n",
    "kind: [\n",
    config_map("x").replace("x\n", "x\n  annotations: {a: 1}\n", 1),
]
SOURCES = [
    {"path": "chart"},
    {"path": "chart", "helm": {"valueFiles": ["../env/link.yaml"]}},
    {
        "path": "chart",
        "helm": {"valueFiles": ["../env/values-b.yaml", "../env/optional.yaml"], "ignoreMissingValueFiles": True},
    },
    {"path": "chart", "helm": {"valueFiles": ["../plain/values.yaml"]}},
    {"path": "chart", "helm": {"valuesObject": {"mode": "bad"}}},
    {"path": "current/part"},
    {"path": "plain"},
    {"path": "plain", "directory": {"exclude": "values.yaml"}},
    {"path": "v1", "directory": {"recurse": True}},
    {"path": "overlay"},
    {"path": "nowhere"},
]
CONFIGS = [
    "",
    'argocd = "2.12.3"\n',
    'tracking = "label"\n',
    'exclude = ["env", "plain"]\n',
    'kustomize-options = "--enable-helm"\n',
    '[severity]\nduplicate-key = "error"\n',
    'roots = ["apps/one.yaml", "clusters/dev.yaml"]\n',
    '[environments.dev]\nroots = ["clusters/dev.yaml"]\n[environments.all]\nargocd = "3.1.9"\n',
]
BUILD_OPTIONS = config_map("argocd-cm", "kustomize.buildOptions: --load-restrictor LoadRestrictionsNone")
# Git follows a renamed file by its content, and files as short as these are all alike.
_KEPT = ("clusters/", ".preflight.toml", "apps/one.yaml")


def starting_files(chance):
    generator = {"git": {"repoURL": REPO_URL, "revision": "HEAD", "directories": [{"path": "teams/*"}]}}
    files = {
        "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        "chart/values.yaml": VALUES[0],
        "chart/templates/web.yaml": TEMPLATE,
        "env/values-a.yaml": VALUES[0],
        "env/values-b.yaml": chance.choice(VALUES),
        "env/link.yaml": Link("values-a.yaml"),
        "loose/values.yaml": chance.choice(VALUES),
        "loose/ci/one.yaml": chance.choice(VALUES),
        "plain/map.yaml": MANIFESTS[0],
        "plain/values.yaml": chance.choice(VALUES),
        "v1/part/map.yaml": MANIFESTS[0],
        "v2/part/map.yaml": chance.choice(MANIFESTS),
        "current": Link("v1"),
        "overlay/kustomization.yaml": "resources: [../plain/map.yaml]\n",
        "argocd-cm.yaml": BUILD_OPTIONS,
        "teams/a/map.yaml": MANIFESTS[0],
        "teams/b/map.yaml": chance.choice(MANIFESTS),
        "sets/teams.yaml": application_set("teams", generator, "team-{{path.basename}}", path="{{path}}"),
        "clusters/dev.yaml": _twin("dev", chance),
        "clusters/prod.yaml": _twin("prod", chance),
        **{f"apps/{name}.yaml": application(name=name, **chance.choice(SOURCES)) for name in ("one", "two", "three")},
    }
    if chance.random() < 0.4:
        files |= {"maker/Chart.yaml": files["chart/Chart.yaml"], "maker/templates/children.yaml": CHILDREN}
        files |= {
            "maker/values.yaml": "children: {kid: plain}\n",
            "apps/maker.yaml": application(name="maker", path="maker"),
        }
    if chance.random() < 0.3:
        files |= {
            "base/kustomization.yaml": "resources: [app.yaml]\n",
            "base/app.yaml": application(name="based", path="unset"),
        }
        files |= {"top/kustomization.yaml": _patching("plain")}
    return files


def edit_values(place, chance):
    _replace_one(place, chance, lambda path: "values" in path or "/ci/" in path, VALUES)


def edit_manifest(place, chance):
    _replace_one(place, chance, lambda path: path.endswith("map.yaml"), MANIFESTS)


def edit_template(place, chance):
    endings = ["", "{{ if }}\n", "data: {}\n", '# {{ lookup "v1" "Secret" "a" "b" }}\n']
    _put(place, "chart/templates/web.yaml", TEMPLATE + chance.choice(endings))


def edit_application(place, chance):
    name = chance.choice(["one", "two", "three", "four"])
    text = application(name=name, **chance.choice(SOURCES))
    _put(place, f"apps/{name}.yaml", text + chance.choice(["", "", "# a remark\n", "sepc: {}\n"]))


def edit_namesake(place, chance):
    cluster = chance.choice(["dev", "prod"])
    _put(place, f"clusters/{cluster}.yaml", _twin(cluster, chance))


def edit_parent(place, chance):
    children = {name: chance.choice(SOURCES)["path"] for name in chance.sample(["kid", "kin"], chance.randint(1, 2))}
    if (place / "maker").is_dir():
        _put(place, "maker/values.yaml", chance.choice([f"children: {json.dumps(children)}\n"] * 4 + ["children: 1\n"]))
    else:
        _put(place, "top/kustomization.yaml", _patching(chance.choice(SOURCES)["path"]))


def retarget_link(place, chance):
    links = {
        "current": ["v1", "v2", "gone"],
        "env/link.yaml": ["values-a.yaml", "values-b.yaml", "../plain/values.yaml"],
    }
    links |= {
        "plain/linked.yaml": ["../v2/part/map.yaml", "../env/link.yaml"],
        "chart/templates/more.yaml": ["../../v2/part/map.yaml"],
    }
    link = chance.choice(list(links))
    _put(place, link, Link(chance.choice(links[link])))


def add_file(place, chance):
    files = {
        "env/optional.yaml": chance.choice(VALUES),
        "env/Optional.yml": VALUES[0],
        "loose/Chart.yaml": "apiVersion: v2\nname: loose\nversion: 1.0.0\n",
        "plain/kustomization.yaml": "resources: [map.yaml]\n",
        "plain/.argocd-source.yaml": "directory: {exclude: map.yaml}\n",
        "teams/c/map.yaml": chance.choice(MANIFESTS),
        "teams/a/values.yaml": chance.choice(VALUES),
        "nowhere/map.yaml": chance.choice(MANIFESTS),
        "argocd-cm.yaml": chance.choice([BUILD_OPTIONS, config_map("argocd-cm")]),
    }
    _put(place, *chance.choice(list(files.items())))


def delete_file(place, chance):
    (place / chance.choice(_movable(place))).unlink()


def delete_folder(place, chance):
    shutil.rmtree(
        place / chance.choice(["top", "teams/b", "v1", "env", "overlay", "maker", "chart/templates"]),
        ignore_errors=True,
    )


def rename_file(place, chance):
    path = place / chance.choice(_movable(place))
    path.rename(path.with_name(f"{path.stem}-new{path.suffix}"))


def change_config(place, chance):
    _put(place, ".preflight.toml", chance.choice(CONFIGS))


EDITS = [
    *[edit_values, edit_application] * 3,
    *[edit_manifest, retarget_link, add_file, delete_file] * 2,
    *[edit_template, edit_namesake, edit_parent, delete_folder, rename_file, change_config],
]


def _twin(cluster, chance):
    return application(name="twin", cluster=f"name: {cluster}", **chance.choice(SOURCES[:5]))


def _patching(path):
    patch = json.dumps([{"op": "replace", "path": "/spec/source/path", "value": path}])
    return json.dumps({"resources": ["../base"], "patches": [{"target": {"kind": "Application"}, "patch": patch}]})


def _paths(place):
    walked = ((folder, name) for folder, folders, files in os.walk(place) for name in (*files, *folders))
    paths = (os.path.relpath(f"{folder}/{name}", place) for folder, name in walked)
    return sorted(path for path in paths if not path.startswith(".git") and not (place / path).is_dir())


def _movable(place):
    return [path for path in _paths(place) if not path.startswith(_KEPT)]


def _replace_one(place, chance, fits, texts):
    if paths := [path for path in _paths(place) if fits(path) and not path.startswith("maker/")]:
        _put(place, chance.choice(paths), chance.choice(texts))


def _put(place, path, content):
    (place / path).unlink(missing_ok=True)
    write(place, {path: content})
