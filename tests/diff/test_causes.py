from random import Random

import pytest

from tests.builders import REPO_URL, application, manifest
from tests.diff.line_edits import judge, line_edits
from tests.diff.repositories import CHART, place
from tests.servers.content import tarball

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

SHOP = {"apps/shop.yaml": application("path: chart", name="shop")}
VALUES, TEMPLATE = "chart/values.yaml", "chart/templates/deployment.yaml"
SETTINGS = manifest("ConfigMap", "settings", "data:\n  a: one\n  text: |\n    x\n    y\n    z\n  b: one\n")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff{text}",
        lambda text: text.replace("unused", "café").rstrip(),
    ],
    ids=["plain", "crlf", "bom", "accent and no final newline"],
)
def test_each_of_several_edits_is_the_cause_of_its_own_change(repository, saved):
    repository.start(CHART, SHOP, {VALUES: saved(CHART[VALUES])})
    repository.write({VALUES: saved("replicas: 0\ntag: v2\nunused: 0\n")}).replace(TEMPLATE, "fast", "slow")
    assert repository.causes() == {
        "shop replicas": f"{VALUES}:1",
        "shop image": f"{VALUES}:2",
        "shop args[0]": f"{TEMPLATE}:18",
    }


def test_an_edit_that_is_overridden_is_not_blamed(repository):
    source = "path: chart\nhelm:\n  valueFiles: [production.yaml]"
    repository.start(
        CHART, {"apps/shop.yaml": application(source, name="shop"), "chart/production.yaml": "\nreplicas: 2\n"}
    )
    repository.replace(VALUES, "replicas: 2", "replicas: 7").replace("chart/production.yaml", "2", "7")
    assert repository.causes() == {"shop replicas": "chart/production.yaml:2"}


def test_an_edit_with_the_same_words_is_not_blamed(repository):
    repository.start(CHART, SHOP, {VALUES: "replicas: 2\ntag: blue\nother: green\nunused: blue\n"})
    repository.replace(VALUES, "unused: blue", "unused: green").replace(TEMPLATE, ".Values.tag", ".Values.other")
    assert repository.causes() == {"shop image": f"{TEMPLATE}:17"}


def test_a_removed_line_is_named_as_it_stood(repository):
    source = "path: chart\nhelm:\n  valuesObject:\n    tag: v1\n    replicas: 5"
    repository.start(CHART, {"apps/shop.yaml": application(source, name="shop")})
    assert repository.replace("apps/shop.yaml", "        replicas: 5\n", "").causes() == {
        "shop replicas": "apps/shop.yaml:16 removed"
    }


def test_a_change_of_the_config_leaves_the_cause_unknown(repository):
    template = manifest("ConfigMap", "v", "data:\n  version: {{ .Capabilities.KubeVersion.Version }}\n")
    repository.start(CHART, SHOP, {TEMPLATE: template, ".preflight.toml": 'kube-version = "1.30"\n'})
    repository.replace(".preflight.toml", "1.30", "1.31").replace(VALUES, "unused: 2", "unused: 3")
    assert repository.causes() == {"shop version": None}


def test_plain_manifests_are_their_own_cause(repository):
    repository.start({"apps/shop.yaml": application("path: env", name="shop"), "env/settings.yaml": SETTINGS})
    repository.write({"env/settings.yaml": SETTINGS.replace("one", "two").replace("  y\n", "  Y\n")})
    lines = {"shop a": 6, "shop text": 9, "shop b": 11}
    assert repository.causes() == {name: f"env/settings.yaml:{line}" for name, line in lines.items()}


def test_a_patch_and_its_base_are_told_apart(repository):
    files = {
        "base/settings.yaml": SETTINGS,
        "base/kustomization.yaml": "resources: [settings.yaml]\n",
        "env/kustomization.yaml": "resources: [../base]\npatches:\n  - path: patch.yaml\n",
        "env/patch.yaml": manifest("ConfigMap", "settings", "data:\n  b: one\n"),
    }
    repository.start(files, {"apps/shop.yaml": application("path: env", name="shop")})
    repository.write({name: text.replace("one", "two") for name, text in files.items()})
    assert repository.causes() == {"shop a": "base/settings.yaml:6", "shop b": "env/patch.yaml:6"}


def test_a_cause_is_followed_through_the_chart_that_makes_the_application(repository):
    source = "path: chart\nhelm:\n  values: |\n    {{- toYaml .values | nindent 8 }}"
    parent = {
        "root.yaml": application("path: apps", name="root"),
        "apps/Chart.yaml": CHART["chart/Chart.yaml"],
        "apps/templates/apps.yaml": "{{ range .Values.apps }}\n---\n"
        + application(source, name="{{ .name }}")
        + "{{ end }}",
        "apps/values.yaml": "apps:\n"
        + "".join(f"  - name: {name}\n    values:\n      replicas: 3\n      tag: v1\n" for name in ("one", "two")),
    }
    repository.start(CHART, parent).write({"apps/values.yaml": parent["apps/values.yaml"].replace("3", "4")})
    causes = repository.replace("apps/values.yaml", "v1", "v2").causes()
    assert {name: at for name, at in causes.items() if not name.startswith("root")} == {
        "one replicas": "apps/values.yaml:4",
        "one image": "apps/values.yaml:5",
        "two replicas": "apps/values.yaml:8",
    }


def application_set(generator):
    return f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: all, namespace: argocd}}
spec:
  template:
    metadata: {{name: '{{{{name}}}}'}}
    spec:
      project: default
      destination: {{server: 'https://kubernetes.default.svc', namespace: '{{{{name}}}}'}}
      source:
        repoURL: {REPO_URL}
        path: chart
        helm: {{parameters: [{{name: tag, value: '{{{{tag}}}}'}}]}}
  generators:
{generator}"""


def test_a_cause_is_followed_to_the_element_of_a_generator(repository):
    elements = "".join(f"      - name: {name}\n        tag: v1\n" for name in ("one", "two"))
    text = application_set(f"  - list:\n      elements:\n{elements}")
    repository.start(CHART, {"set.yaml": text})
    repository.write({"set.yaml": text.replace("tag: v1", "tag: v2") + "      - name: three\n        tag: v2\n"})
    assert repository.causes() == {"one image": "set.yaml:18", "two image": "set.yaml:20"}
    assert place(repository.applications()["three"]["objects"][0]["cause"]) == "set.yaml:21"


def test_a_cause_is_followed_to_the_file_of_a_generator(repository):
    generator = f"  - git: {{repoURL: '{REPO_URL}', revision: HEAD, files: [{{path: 'sites/*.yaml'}}]}}\n"
    sites = {f"sites/{name}.yaml": f"name: {name}\ntag: v1\n" for name in ("one", "two")}
    repository.start(CHART, sites, {"set.yaml": application_set(generator)})
    repository.write({name: text.replace("v1", "v2") for name, text in sites.items()})
    assert repository.causes() == {"one image": "sites/one.yaml:2", "two image": "sites/two.yaml:2"}


def test_a_new_template_and_a_switch_are_the_causes_of_their_objects(repository):
    optional = f"{{{{ if .Values.extra }}}}\n{manifest('ConfigMap', 'extra')}{{{{ end }}}}\n"
    repository.start(CHART, SHOP, {"chart/templates/extra.yaml": optional})
    repository.write(
        {VALUES: CHART[VALUES] + "extra: true\n", "chart/templates/new.yaml": manifest("ConfigMap", "new")}
    )
    objects = repository.applications()["shop"]["objects"]
    assert {it["name"]: place(it["cause"]) for it in objects} == {
        "extra": f"{VALUES}:4",
        "new": "chart/templates/new.yaml:1",
    }


def test_generated_edits_alone_and_together(repository):
    values = "replicas: 2\ntag: v1\nunused: 2\nextra: true\nlevel: info\nport: 80\n"
    extra = manifest(
        "ConfigMap", "extra", "data:\n  level: {{ .Values.level }}\n  port: '{{ .Values.port }}'\n  a: b\n"
    )
    repository.start(
        CHART,
        SHOP,
        {VALUES: values, "chart/templates/extra.yaml": f"{{{{ if .Values.extra }}}}\n{extra}{{{{ end }}}}\n"},
    )
    alone, together = judge(repository, line_edits(repository, "chart", Random(1)), 8)
    assert alone == {"right": 8}
    assert together["right"] >= 5
    assert not together["wrong"]


def test_edits_that_look_alike_and_are_meant_for_different_applications(repository):
    apps = {f"apps/{name}.yaml": application("path: chart", name=name) for name in ("one", "two")}
    template = CHART[TEMPLATE].replace(".Values.replicas", "index .Values .Release.Name")
    repository.start(CHART, apps, {TEMPLATE: template, VALUES: "one: 2\ntwo: 2\ntag: v1\n"})
    repository.write({VALUES: "one: 3\ntwo: 3\ntag: v1\n"})
    assert repository.causes() == {"one replicas": f"{VALUES}:1", "two replicas": f"{VALUES}:2"}


def test_the_version_of_a_dependency_is_the_cause_and_not_its_archive(repository):
    def umbrella(version, own, replicas):
        files = CHART | {"chart/Chart.yaml": f"apiVersion: v2\nname: web\nversion: {version}\n"}
        dependencies = f"dependencies:\n- name: web\n  version: {version}\n"
        return {
            "top/Chart.yaml": f"apiVersion: v2\nname: top\nversion: {own}\n{dependencies}",
            f"top/charts/web-{version}.tgz": tarball(files | {VALUES: f"replicas: {replicas}\ntag: v1\n"}),
        }

    repository.write(umbrella("1.0.0", "0.1.0", 2)).start({"apps/shop.yaml": application("path: top", name="shop")})
    repository.write(umbrella("2.0.0", "0.1.0", 3) | {"top/charts/web-1.0.0.tgz": None})
    assert set(repository.causes().values()) == {"top/Chart.yaml:6"}
    assert set(repository.write(umbrella("2.0.0", "0.2.0", 3)).causes().values()) <= {"top/Chart.yaml:6", None}


def test_a_file_that_is_read_through_a_link(repository):
    repository.write(CHART | {"shared.yaml": CHART[VALUES]}).write({VALUES: None})
    (repository.path / VALUES).symlink_to("../shared.yaml")
    repository.start(SHOP).replace("shared.yaml", "replicas: 2", "replicas: 3")
    assert repository.causes() == {"shop replicas": "shared.yaml:1"}
    assert repository.replace(TEMPLATE, "fast", "slow").causes()["shop replicas"] in ("shared.yaml:1", None)


def test_one_of_the_edits_that_make_a_value_together_is_named(repository):
    template = CHART[TEMPLATE].replace("example.com/web", "{{ .Values.image }}")
    repository.start(CHART, SHOP, {TEMPLATE: template, VALUES: "unused: 1\nimage: nginx\ntag: v1\n"})
    assert repository.write({VALUES: "unused: 2\nimage: caddy\ntag: v2\n"}).causes() == {"shop image": f"{VALUES}:2"}
