import json

import pytest

from preflight.argocd.repo_server.kustomize_references import remote_base
from preflight.fetch.network import Network
from preflight.model.results import Status
from tests.builders import PROBE, REPO_URL, Link, application, chart, chart_yaml, config_map, write
from tests.command import report
from tests.render.walking import names, rendered
from tests.servers.content import GitRepository, index, package, tarball

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers: [{name: web, image: nginx}]
"""
PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec: {replicas: 4}\n"
BASE = {"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": DEPLOYMENT}
COMPONENT = {
    "parts/x/kustomization.yaml": "kind: Component\nresources: [x.yaml]\n",
    "parts/x/x.yaml": config_map("x"),
}
PLUGIN = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: %s\n"
UNRESTRICTED = "--load-restrictor LoadRestrictionsNone"
SOURCE = {"path": "k"}


def overlay(text="", **files):
    return (
        BASE | {"k/kustomization.yaml": f"resources:\n- ../base\n{text}"} | {f"k/{n}.yaml": t for n, t in files.items()}
    )


def kustomize(**options):
    return {"path": "k", "kustomize": options}


SAME = {
    "patches": (overlay("patches: [{path: p.yaml}]\nPatchesStrategicMerge: [p.yaml]", p=PATCH), SOURCE),
    "inline patch": (overlay(f"patchesStrategicMerge: [{json.dumps(PATCH)}]"), SOURCE),
    "generators": (
        overlay("configMapGenerator: [{name: c, files: [key=a.yaml], envs: [b.yaml]}]", a="x", b="A=1"),
        SOURCE,
    ),
    "built-in plugin": (overlay("transformers: [t.yaml]", t=PLUGIN % "p.yaml", p=PATCH), SOURCE),
    "inline plugin": (overlay(f"transformers: [{json.dumps(PLUGIN % 'p.yaml')}]", p=PATCH), SOURCE),
    "folder of plugins": (
        overlay("transformers: [../t]", p=PATCH)
        | {"t/Kustomization": "resources: [t.yaml]", "t/t.yaml": PLUGIN % "p.yaml"},
        SOURCE,
    ),
    "link to a folder": (
        overlay("- x")
        | {
            "k/x": Link("../a/x"),
            "a/x/kustomization.yml": "resources: [../y]",
            "a/y/kustomization.yml": "resources: [c.yaml]",
            "a/y/c.yaml": config_map("c"),
        },
        SOURCE,
    ),
    "options": (
        overlay(),
        kustomize(
            namePrefix="-p",
            nameSuffix="-s",
            namespace="n",
            images=["nginx=proxy:$ARGOCD_APP_NAME"],
            replicas=[{"name": "web", "count": 2}],
            commonLabels={"a": "$ARGOCD_APP_NAMESPACE"},
            commonAnnotations={"b": "$ARGOCD_APP_NAME: x, y"},
        ),
    ),
    "labels without selector": (overlay(), kustomize(commonLabels={"a": "b"}, labelWithoutSelector=True)),
    "patches and components": (
        overlay("patches: [{path: p.yaml}]", p=PATCH) | COMPONENT,
        kustomize(namePrefix="x", patches=[{"patch": PATCH.replace("4", "5")}], components=["../parts/x"]),
    ),
    "glob of components": (overlay() | COMPONENT, kustomize(components=["../parts/*"])),
    "component named twice": (overlay("components: [../parts/x]") | COMPONENT, kustomize(components=["../parts/x"])),
    "missing component": (
        overlay() | COMPONENT,
        kustomize(components=["no", "../parts/x"], ignoreMissingComponents=True),
    ),
}
FAILING = {
    "missing resource": (
        overlay("- gone.yaml"),
        SOURCE,
        "gone.yaml: no such file or directory",
        "k/kustomization.yaml:3",
    ),
    "missing in a base": (
        overlay() | {"base/kustomization.yaml": "\nresources: [no.yaml]"},
        SOURCE,
        "no.yaml",
        "base/kustomization.yaml:2",
    ),
    "no kustomization": (
        {"k/x.yaml": ""},
        kustomize(version="", namespace="x"),
        "Missing kustomization file",
        "path:",
    ),
    "two kustomizations": (
        overlay() | {"k/Kustomization": "resources: []"},
        SOURCE,
        "Found multiple kustomization files",
        "k/kustomization.yaml:1",
    ),
    "unknown field": (overlay("resource: []"), SOURCE, 'unknown field "resource"', "k/kustomization.yaml:3"),
    "broken kustomization": (overlay("a: b: c"), SOURCE, "invalid Kustomization", "k/kustomization.yaml:3"),
    "broken resource": (overlay("- x.yaml", x="a: 1\nb: c: d\n"), SOURCE, "MalformedYAMLError", "k/x.yaml:2"),
    "unquoted braces": (overlay("- x.yaml", x=config_map("x") + "x: {{ y }}"), SOURCE, "invalid map key", "k/x.yaml:7"),
    "file above": (overlay("- ../x.yaml") | {"x.yaml": config_map("x")}, SOURCE, "is not in or below", "../x.yaml"),
    "link above": (
        overlay("- x.yaml", x=Link("../x.yaml")) | {"x.yaml": config_map("x")},
        SOURCE,
        "is not in or below",
        "- x.yaml",
    ),
    "cycle": (overlay() | {"base/kustomization.yaml": "resources: [../k]"}, SOURCE, "cycle detected", "../"),
    "patch without target": (
        overlay("patches: [{path: p.yaml}]", p=PATCH.replace("web", "no")),
        SOURCE,
        "no matches for Id",
        "k/kustomization.yaml:1",
    ),
}


@pytest.mark.parametrize(("files", "source"), SAME.values(), ids=SAME)
def test_same_objects(compare, files, source):
    assert compare(files, source).objects


@pytest.mark.parametrize("version", ["2.12.3", "3.4.3"])
def test_patches_need_the_name_kustomization_yaml_on_old_releases(tmp_path, repo_server, version):
    files = {"k/kustomization.yml": "resources: [web.yaml]\n", "k/web.yaml": DEPLOYMENT}
    source = {"repoURL": REPO_URL, **kustomize(patches=[{"patch": PATCH}])}
    spec = {"project": "default", "destination": {"name": "in-cluster"}, "source": source}
    app = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "a"}, "spec": spec}
    server = repo_server(version)
    real = server.render(app, server.commit(write(tmp_path, files | {"app.json": json.dumps(app)})))
    (ours,) = report(tmp_path, "--argocd", version)["applications"]
    assert (ours["status"] == "ok") == real.ok == (version == "3.4.3")


@pytest.mark.parametrize(("files", "source", "error", "at"), FAILING.values(), ids=FAILING)
def test_same_failure(compare, files, source, error, at):
    compare(files, source, error, at)


@pytest.mark.parametrize(
    "files",
    [
        overlay("patches: [{patch: 'a: hunter2'}]"),
        overlay("secretGenerator: [{name: a, literals: [hunter2]}]"),
        overlay("- x.yaml", x="metadata: {name: x, annotations: {a: hunter2}}"),
        overlay("- x.yaml", x=config_map("x") + "x: {{ hunter2 }}"),
        chart(folder="k", values="a: !!int hunter2"),
        chart(folder="k", values="~: hunter2"),
    ],
)
def test_an_error_quotes_no_content(tmp_path, files):
    error = rendered(tmp_path, files | {"app.yaml": application(name="demo", **SOURCE)})["demo"].failure.error
    assert "..." in error
    assert "hunter2" not in error


def test_load_restrictor(compare):
    files = overlay("- ../x.yaml") | {"x.yaml": config_map("x")}
    assert names(compare(files, SOURCE, options=UNRESTRICTED)) == ["x", "web"]


def test_helm_charts(compare, server):
    (server.folder / "db-1.0.0.tgz").write_bytes(
        tarball({"db/Chart.yaml": chart_yaml("db", "1.0.0"), "db/values.yaml": "a: 1", "db/templates/p.yaml": PROBE})
    )
    index(server.folder)
    charts = [
        {"name": "db", "repo": server.url, "version": "1.0.0", "releaseName": "r", "valuesInline": {"b": 2}},
        {"name": "own", "releaseName": "s", "valuesFile": "v.yaml"},
    ]
    files = overlay(f"helmCharts: {json.dumps(charts)}", v="c: 3") | chart(folder="k/charts/own")
    result = compare(files, SOURCE, options="--enable-helm", network=Network(allowed_hosts=[server.host]))
    assert names(result) == ["db", "own", "web"]


def test_build_options_come_from_argocd_cm_or_are_asked_for(tmp_path):
    files = (
        overlay("helmCharts: [{name: own}]")
        | chart(folder="k/charts/own")
        | {"app.yaml": application(name="demo", **SOURCE)}
    )
    assert "--enable-helm" in rendered(tmp_path, files)["demo"].gap.message
    settings = {"argocd/cm.yaml": "data:\n  kustomize.buildOptions: --enable-helm --enable-exec\n"}
    assert names(rendered(tmp_path, settings)["demo"]) == ["own", "web"]


def test_remote_resources(compare, server):
    GitRepository(server.folder / "team/lib.git").commit(BASE | {"o/kustomization.yaml": "resources: [../base]"})
    (server.folder / "x.yaml").write_text(config_map("x"))
    files = {"k/kustomization.yaml": f"resources:\n- {server.url}/team/lib.git//o?ref=main\n- {server.url}/x.yaml\n"}
    result = compare(files, kustomize(nameSuffix="-s"), network=Network(allowed_hosts=[server.host]))
    assert names(result) == ["x-s", "web-s"]


@pytest.mark.parametrize(
    "text",
    [
        "- {target}",
        "Bases: ['{target}']",
        "patches: [{{path: '{target}'}}]",
        "configMapGenerator: [{{name: c, files: ['key={target}']}}]",
        "openapi: {{path: '{target}'}}",
        "transformers: [t.yaml]",
        "helmCharts: [{{name: own, valuesFile: '{target}'}}]",
    ],
)
@pytest.mark.parametrize("target", ["{url}/x.yaml", "{folder}/x.yaml", "../../x.yaml"])
def test_nothing_outside_is_read(tmp_path, server, text, target):
    for folder in (tmp_path, server.folder):
        (folder / "x.yaml").write_text(PATCH)
    target = target.format(url=server.url, folder=tmp_path)
    files = overlay(text.format(target=target), t=PLUGIN % target) | chart(folder="k/charts/own")
    files["app.yaml"] = application(name="demo", **SOURCE)
    options = {"kustomize_options": (UNRESTRICTED, "--enable-helm"), "network": Network()}
    result = rendered(tmp_path / "repository", files, **options)["demo"]
    assert result.gap if "://" in target else "outside the repository" in result.failure.error
    assert server.log == []


@pytest.mark.parametrize(
    "text",
    [
        "generators: [g.yaml]",
        "helmCharts: [{name: own, releaseName: '--post-renderer=%s'}]",
        "helmCharts: [{name: own}]",
    ],
)
def test_nothing_of_the_repository_is_run(tmp_path, text):
    script = tmp_path / "run.sh"
    function = {"config.kubernetes.io/function": f"exec: {{path: {script}}}"}
    generator = json.dumps({"apiVersion": "x/v1", "kind": "G", "metadata": {"name": "g", "annotations": function}})
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    files = overlay(text.replace("%s", str(script)), g=generator) | chart(folder="k/charts/own")
    options = (f"--enable-alpha-plugins --enable-exec --enable-helm --helm-command {script} -o {tmp_path}/ran",)
    result = rendered(tmp_path, files | {"app.yaml": application(name="demo", **SOURCE)}, kustomize_options=options)[
        "demo"
    ]
    assert result.status is (Status.UNCHECKED if "post-renderer" in text else Status.OK)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("github.com/a/b/c/d?ref=v1", ("https://github.com/a/b", "v1", "c/d")),
        ("https://github.com/a/b/c", ("https://github.com/a/b", "", "c")),
        ("git@example.com:a/b.git/c?version=v2", ("git@example.com:a/b.git", "v2", "c")),
        ("git::https://example.com/a/b/c//d?timeout=9", ("https://example.com/a/b/c", "", "d")),
        ("https://dev.azure.com/a/b/_git/c/d", ("https://dev.azure.com/a/b/_git/c", "", "d")),
        ("https://github.com/a/b/releases/download/v1/install", None),
        ("https://example.com/a/b/c.yaml", None),
    ],
)
def test_spellings_of_a_remote_base(target, expected):
    assert remote_base(target) == expected


GENERATOR = "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: g}\nreleaseName: r\n"


@pytest.mark.parametrize(
    "files",
    [
        overlay("generators: [g.yaml]", g=f"{GENERATOR}name: own\nchartHome: mine\nvaluesFile: v.yaml", v="c: 3"),
        overlay(
            "helmChartInflationGenerator: [{chartName: own, chartHome: mine, releaseName: r, values: v.yaml}]", v="c: 3"
        ),
    ],
)
def test_the_other_ways_to_inflate_a_chart(compare, files):
    assert names(compare(files | chart(folder="k/mine/own"), SOURCE, options="--enable-helm")) == ["own", "web"]


def test_a_generators_chart_is_fetched_by_preflight_and_never_by_helm(tmp_path, server):
    package(server.folder, "db", "1.0.0")
    index(server.folder)

    def render(settings, network):
        files = overlay("generators: [g.yaml]", g=f"{GENERATOR}name: db\nrepo: {server.url}\n{settings}")
        files["app.yaml"] = application(name="demo", **SOURCE)
        return rendered(tmp_path / "repository", files, kustomize_options=("--enable-helm",), network=network)["demo"]

    allowed = Network(allowed_hosts=[server.host])
    assert render("version: 1.0.0", Network(offline=True)).gap
    assert "in quotes" in render("version: 1.0", allowed).gap.message
    assert "configHome" in render("configHome: here", allowed).gap.message
    assert server.log == []
    assert render("version: 1.0.0", allowed).status is Status.OK
