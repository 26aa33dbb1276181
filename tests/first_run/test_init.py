"""`preflight init` writes down what a check with no config would do, and what the repository shows of Argo CD."""

import io
import tarfile
import tomllib

import pytest
from ruamel.yaml import YAML

from tests.builders import Link, application, application_set, argo, chart, chart_yaml, config_map, indented, write
from tests.command import preflight, report
from tests.first_run.layouts import (
    FOLDERS,
    HOSTS,
    MAKES_WEB,
    OVERLAYS,
    ROOT_CHART,
    WEB,
    extra_objects,
    for_argocd_apps,
    listed,
)

CONFIG = ".preflight.toml"
WORKFLOW = ".github/workflows/preflight.yml"
SECOND_CHART = chart(application(name="maps", path="dev"), folder="more", files={"values-dev.yaml": ""})


def drafted(folder, files):
    outcome = preflight("init", "--offline", "--print", write(folder, files | {".git/keep": ""}))
    assert outcome.code == 0, outcome.err
    return tomllib.loads(outcome.out)


def dependency(version):
    return f"dependencies: [{{name: argo-cd, version: {version}, repository: 'https://charts.example.com'}}]\n"


def packed(text):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo("argo-cd/Chart.yaml")).size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def plugin(command, more=""):
    spec = f"{more}generate:\n  command: [sh, -c]\n  args: ['{command}']"
    return config_map("cmp", "plugin.yaml: |\n" + indented(argo("ConfigManagementPlugin", "vault", spec), 2))


@pytest.mark.real
@pytest.mark.parametrize(
    ("files", "names"),
    [
        (ROOT_CHART, ["dev", "prod"]),
        (ROOT_CHART | SECOND_CHART | FOLDERS, ["dev", "prod"]),
        (OVERLAYS | {"loose.yaml": application(name="loose", path="dev")}, ["default", "dev", "prod"]),
        ({"argocd.yaml": extra_objects(application(path="dev"))} | FOLDERS, ["default"]),
        ({f"values-{one}.yaml": for_argocd_apps("web", one) for one in ("dev", "prod")} | FOLDERS, ["dev", "prod"]),
        ({"web.yaml": application(path="dev")} | FOLDERS, []),
    ],
)
def test_the_config_checks_what_no_config_did(repository, files, names):
    repository.commit(files)
    before = sorted((name, environment or "default", status) for name, environment, status in listed())
    assert preflight("init", "--offline").code == 0
    assert list(tomllib.loads((repository.path / CONFIG).read_text()).get("environments", {})) == names
    assert sorted((name, environment or "default", status) for name, environment, status in listed()) == before != []
    assert not [notice for notice in report("--offline")["notices"] if "environment" in notice]


@pytest.mark.real
@pytest.mark.parametrize("files", [ROOT_CHART | {"web/values-prod.yaml": None}, OVERLAYS | {"prod/map.yaml": None}])
def test_neither_a_baseline_nor_a_change_sees_a_difference_in_it(repository, files):
    repository.commit({path: text for path, text in files.items() if text})
    preflight("check", "--offline", "--write-baseline", "known.json")
    preflight("init", "--offline")
    assert [preflight("check", "--offline", *flags).code for flags in ([], ["--baseline", "known.json"])] == [1, 0]
    assert report("--offline", "--since", "HEAD")["findings"] == []
    assert preflight("diff", "--offline", "--since", "HEAD", "--format", "json").json["applications"] == []


@pytest.mark.real
def test_a_root_that_lacks_values_is_only_a_comment(repository):
    repository.commit(chart(MAKES_WEB, "env:\n", "apps") | WEB | HOSTS)
    text = preflight("init", "--offline", "--print").out
    assert tomllib.loads(text) == {"version": 1}
    assert '# root = { path = "apps", values' in text


@pytest.mark.real
def test_names_stay_text(repository):
    folder = 'a"b\\c é\n[x]'
    repository.commit(
        {f"{folder}/argocd.yaml": extra_objects(application(path="dev")) + "resourceTrackingMethod: label"}
    )
    config = tomllib.loads(preflight("init", "--offline", "--print").out)
    assert config == {
        "version": 1,
        "tracking": "label",
        "environments": {"default": {"roots": [f"{folder}/argocd.yaml"]}},
    }


@pytest.mark.parametrize(
    ("files", "release"),
    [
        ({"k.yaml": "resources: [https://example.com/argoproj/argo-cd/v2.12.3/manifests/install.yaml]"}, "2.12.3"),
        ({"up.sh": "kubectl apply -k example.com/argoproj/argo-cd/manifests/crds?ref=v3.1.9\n"}, "3.1.9"),
        ({"k.yaml": "images: [{name: quay.io/argoproj/argocd, newTag: v3.0.6}]"}, "3.0.6"),
        ({"a.yaml": "kind: ArgoCD\nspec:\n  version: sha256:00 # v3.3.0\n"}, "3.3.0"),
        ({"c/Chart.yaml": chart_yaml("c") + dependency("7.7.11")}, "2.13"),
        ({"c/Chart.yaml": dependency("9.0.0"), "c/charts/argo-cd-9.0.0.tgz": packed("appVersion: v3.1.8")}, "3.1.8"),
        ({"c/Chart.yaml": dependency("9.0.0"), "d.yaml": "image: quay.io/argoproj/argocd:v3.2.1"}, "3.2.1"),
        ({"a.tf": 'resource "helm_release" "a" {\r\n  chart = "argo-cd"\r\n  version = "8.0.1"\r\n}'}, "3.0"),
        ({"a.yaml": "image: argoproj/argocd:v3.1.9", "b.yaml": "image: argoproj/argocd:v3.2.1"}, None),
        ({"a.yaml": "# image: argoproj/argocd:v3.1.9", "tests/b.yaml": "image: argoproj/argocd:v3.2.1"}, None),
        ({"a.yaml": "image: argoproj/argocd:v2.1.3"}, None),
        ({"c/Chart.yaml": dependency("9.0.0"), "c/charts/argo-cd-9.0.0.tgz": "damaged"}, "3.1"),
    ],
)
def test_the_release(tmp_path, files, release):
    assert drafted(tmp_path, files).get("argocd") == release


@pytest.mark.parametrize(
    "text",
    [
        config_map("argocd-cm", "application.resourceTrackingMethod: annotation+label\nkustomize.buildOptions: --a b"),
        "\ufeffkind: ArgoCD\r\nspec:\r\n  resourceTrackingMethod: 'annotation+label'\r\n  kustomizeBuildOptions: --a b",
    ],
)
def test_the_tracking_method_and_the_options(tmp_path, text):
    expected = {"version": 1, "tracking": "annotation+label", "kustomize-options": "--a b"}
    assert drafted(tmp_path, {"argocd.yaml": text.encode()}) == expected


@pytest.mark.real
def test_an_environment_gets_its_own_setting(repository):
    methods = {"values.yaml": "label", "values-prod.yaml": "annotation"}
    repository.commit(ROOT_CHART | {f"argo/{name}": f"resourceTrackingMethod: {it}" for name, it in methods.items()})
    config = tomllib.loads(preflight("init", "--offline", "--print").out)
    tables = [config, *config["environments"].values()]
    assert [table.get("tracking") for table in tables] == ["label", None, "annotation"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (plugin("kustomize build . | argocd-vault-plugin generate -"), {"vault": "kustomize"}),
        (plugin("helm template $ARGOCD_APP_NAME . | envsubst", "version: v1\n"), {"vault-v1": "helm"}),
        (plugin("argocd-vault-plugin generate ./"), {"vault": "directory"}),
        (plugin("helm template . -f live.yaml"), None),
        (plugin("kustomize build .", "init: {command: [make]}\n"), None),
    ],
)
def test_a_plugin_is_described_only_if_it_does_no_more_than_a_known_tool(tmp_path, text, expected):
    assert drafted(tmp_path, {"cmp.yaml": text}).get("plugins") == expected


@pytest.mark.parametrize(("create", "expected"), [("true", {"build-v1": "kustomize"}), ("false", None)])
def test_a_plugin_in_the_values_of_the_chart(tmp_path, create, expected):
    spec = "{version: v1, generate: {command: [sh, -c], args: [kustomize build --enable-helm]}}"
    values = f"argo-cd:\n  configs:\n    cmp:\n      create: {create}\n      plugins:\n        build: {spec}\n"
    assert drafted(tmp_path, {"values.yaml": values}).get("plugins") == expected


def test_nothing_is_overwritten(tmp_path):
    write(tmp_path, {CONFIG: "# mine\n", "below/a.txt": ""})
    refused = preflight("init", tmp_path / "below")
    assert (refused.code, "never overwritten" in refused.err) == (2, True)
    assert preflight("init", "--action", "team/preflight@v1", tmp_path).code == 0
    assert preflight("init", "--workflow", tmp_path).code == 2
    steps = YAML().load(tmp_path / WORKFLOW)["jobs"]["preflight"]["steps"]
    assert ((tmp_path / CONFIG).read_text(), steps[-1]) == ("# mine\n", {"uses": "team/preflight@v1"})


@pytest.mark.parametrize("link", [{CONFIG: Link("../out/config")}, {".github": Link("../out"), CONFIG: ""}])
def test_nothing_is_written_through_a_link(tmp_path, link):
    write(tmp_path, {"out/keep": ""})
    flags = ["--workflow"] * (".github" in link)
    assert preflight("init", *flags, write(tmp_path / "in", link | {".git/keep": ""})).code == 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["keep"]


def test_bad_arguments(tmp_path):
    assert "not a folder" in preflight("init", tmp_path / "none").err
    assert "write it as in" in preflight("init", "--action", "a/b@v1\nrun: x", tmp_path).err


@pytest.mark.real
def test_an_environment_whose_clusters_are_not_known_is_told_the_key(repository):
    made = application_set("web", {"clusters": {"selector": {"matchLabels": {"a": "b"}}}}, "web", path="dev")
    repository.commit(chart(made, folder="apps", files={"values-dev.yaml": ""}) | FOLDERS)
    assert '\n# cluster-secrets = "dev-clusters.yaml"\n' in preflight("init", "--offline", "--print").out


@pytest.mark.real
def test_a_mirror_that_the_applications_name_means_this_repository(repository):
    repository.commit({"a.yaml": application(path="dev", repoURL="https://mirror.example.com/a/deploy.git")} | FOLDERS)
    assert [one["supply"] for one in report("--offline")["unchecked"]] == ["if it does, set repo-urls in the config"]
    preflight("init", "--offline")
    assert listed() == [("demo", None, "ok")]


@pytest.mark.parametrize(
    ("more", "rules"),
    [
        ("", ["instance-label-overwritten"]),
        ("applicationInstanceLabelKey: example.com/app\n", []),
        (dependency("9.0.0"), []),
    ],
)
def test_tracking_by_a_label_of_its_own_overwrites_no_other(tmp_path, more, rules):
    labelled = config_map(metadata="labels: {app.kubernetes.io/instance: other}")
    files = {"a.yaml": application(path="d"), "d/a.yaml": labelled, "b.yaml": f"resourceTrackingMethod: label\n{more}"}
    preflight("init", "--offline", write(tmp_path, files))
    assert [finding["rule"] for finding in report("--offline", tmp_path)["findings"]] == rules
