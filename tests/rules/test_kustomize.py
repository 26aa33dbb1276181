"""Each fault of a kustomization is reported on its line, and the advice mends it.

In the files, `«wrong|right»` marks the fault: the finding is on that line, and `right` follows its advice.
"""

import json
import re

import pytest

from tests.builders import REPO_URL, application, chart, config_map, write_marked
from tests.command import preflight
from tests.harness.cases import CASES, Case
from tests.rules.checking import run

pytestmark = pytest.mark.real

_MARK = re.compile(r"«(.*?)\|(.*?)»", re.DOTALL)
WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: example.com/web:1
"""
KSOPS = (CASES / "kustomize-ksops-generator/web/ksops.yaml").read_text()
REPLICAS = "  patch: |\n    - op: add\n      path: /spec/replicas\n      value: 2"
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


def patch(name="web", head="apiVersion: apps/v1", more=""):
    return f"{head}\nkind: Deployment\nmetadata:\n  name: {name}\n{more}spec:\n  replicas: 2\n"


def overlay(text="", options="", base="", **files):
    """`text` goes on from the list of resources."""
    return {
        "app.yaml": application(f"path: top\n{options}"),
        "base/web.yaml": WEB,
        "base/kustomization.yaml": f"resources:\n- web.yaml\n{base}\n",
        "top/kustomization.yaml": f"resources:\n- ../base\n{text}\n",
        **{f"top/{name.replace('__', '/')}.yaml": content for name, content in files.items()},
    }


def targeted(target, before=""):
    return f"{before}patches:\n- target:\n    {target}\n{REPLICAS}"


def replacement(source="metadata.name", target="spec.template.spec.containers.0.name", kind="Deployment"):
    text = f"replacements:\n- source: {{kind: {kind}, name: web,\n    fieldPath: {source}}}\n"
    return f"{text}  targets:\n  - select: {{kind: Deployment}}\n    fieldPaths:\n    - {target}"


# Each has the files, words of the advice, and whether --fix follows it.
FAILING = {
    "key twice": (overlay("- a.yaml", a=f"{config_map('b')}---\n{config_map()}«  k: w\n|»"), "write k once", False),
    "line twice": (overlay("- a.yaml", a=f"{config_map()}«  k: v\n|»"), "write k once", True),
    "key twice in a base that is patched": (
        overlay(targeted("kind: Deployment")) | {"base/web.yaml": WEB + "  paused: true\n«  paused: false\n|»"},
        "write paused once",
        False,
    ),
    "key twice in a base that is merged into": (
        overlay("patches:\n- path: a.yaml", a=patch()) | {"base/web.yaml": WEB + "«          image: a\n|»"},
        "write image once",
        False,
    ),
    "no separator": (overlay("- a.yaml", a=f"{config_map('a')}«|---\n»{config_map('b')}"), "---", False),
    "syntax": (overlay("- a.yaml", a=f"{config_map('b')}---\n{config_map()}  j: «a: b|b»\n"), "YAML", False),
    "braces": (overlay("- a.yaml", a=config_map(data="k: «{{ a }}|'{{ a }}'»")), "quotes", False),
    "no kind": (
        overlay(
            "- a.yaml",
            a=config_map().replace("apiVersion: v1\nkind: ConfigMap", "«Kind|kind»: ConfigMap\napiVersion: v1"),
        ),
        "kind",
        False,
    ),
    "kind misspelt": (overlay("- a.yaml", a=config_map().replace("kind", "«knd|kind»")), "kind for knd", False),
    "no name": (overlay("- a.yaml", a="apiVersion: v1\nkind: ConfigMap\nmetadata: «{}|{name: a}»\n"), "name", False),
    "file misspelt": (overlay("- «setings.yaml|settings.yaml»", settings=config_map()), "mean settings.yaml?", False),
    "ending": (overlay("- «settings.yml|settings.yaml»", settings=config_map()), "mean settings.yaml?", False),
    "depth": (overlay() | {"top/kustomization.yaml": "resources:\n- «base|../base»\n"}, "mean ../base?", False),
    "missing in base": (overlay("- a.yaml", base="«- a.yaml|»", a=config_map()), "add the file", False),
    "star": (overlay("- «'*.yaml'|a.yaml»", a=config_map()), "list each", False),
    "env file": (overlay("secretGenerator:\n- name: a\n  envs:\n  - «b.env|a.yaml»", a="A=1"), "add the file", False),
    "outside": (
        overlay("- «../other/a.yaml|../other»")
        | {"other/a.yaml": config_map(), "other/kustomization.yaml": "resources: [a.yaml]"},
        "list the folder",
        False,
    ),
    "bare folder": (overlay("- «more|more/a.yaml»", more__a=config_map()), "list its files", False),
    "file of a base": (
        overlay("- «more/kustomization.yaml|more»", more__kustomization="kind: Kustomization\nresources: []"),
        "write more",
        False,
    ),
    "listed twice": (overlay("- a.yaml\n«- a.yaml\n|»namespace: a", a=config_map()), "remove one", True),
    "defined twice": (overlay("- a.yaml", a=patch("«web|other»")), "remove one", False),
    "cycle": (overlay("«- .|»"), "folder of its own", False),
    "component": (
        overlay("«|components:\n»- more", more__kustomization=f"{COMPONENT}namespace: a"),
        "under components",
        False,
    ),
    "unknown field": (overlay("«namespase|namespace»: a"), "mean namespace?", False),
    "unknown inner field": (
        overlay("commonLabels: {tag: a}", base="images:\n- name: example.com/web\n  «tag|newTag»: a"),
        "mean newTag?",
        False,
    ),
    "number for a tag": (overlay('images:\n- name: example.com/web\n  newTag: «1.20|"1.20"»'), "quotes", True),
    "boolean for a label": (overlay('commonLabels:\n  a: b\n  c: «true|"true"»'), "quotes", True),
    "path for a patch": (overlay("patches:\n- «|path: »p.yaml", p=patch()), "path: p.yaml", True),
    "map for a list": (overlay("labels: «{a: b}|[{pairs: {a: b}}]»"), "a list", False),
    "version": (overlay("apiVersion: «v1|kustomize.config.k8s.io/v1beta1»"), "config.k8s.io/v1beta1", False),
    "patch with prefix": (
        overlay("namePrefix: a-\npatches:\n- path: p.yaml", p=patch("«a-web|web»")),
        "name: web",
        True,
    ),
    "patch misspelt": (
        overlay("patches:\n- path: o.yaml\n- path: p.yaml", o=patch(), p=patch("«wbe|web»")),
        "name: web",
        False,
    ),
    "patch namespace": (
        overlay("patches:\n- path: p.yaml", p=patch(more="«  namespace: a\n|»")),
        "remove the namespace",
        False,
    ),
    "patch version": (
        overlay("patches:\n- path: p.yaml", p=patch(head="apiVersion: «v1|apps/v1»")),
        "apiVersion: apps/v1",
        False,
    ),
    "patch with no kind": (overlay("patches:\n- path: p.yaml", p=f"«spec: {{}}|{patch()}»"), "apiVersion, kind", False),
    "operation": (
        overlay(targeted("name: web") + "\n    - op: add\n      path: «/spec/a/b|/spec/a»\n      value: 1"),
        "parent",
        False,
    ),
    "operation in a file": (
        overlay("patches:\n- {path: p.yaml, target: {name: web}}", p="- op: remove\n  path: /spec/«a|template»\n"),
        "correct its path",
        False,
    ),
    "no target": (overlay(f"patches:\n- «|target: {{name: web}}\n  »{REPLICAS.lstrip()}"), "add a target", False),
    "merge": (overlay("configMapGenerator:\n- name: a\n«  behavior: merge|»"), "remove behavior", False),
    "no merge": (
        overlay("- a.yaml\nconfigMapGenerator:\n- name: probe«|\n  behavior: merge»", a=config_map()),
        "behavior: merge",
        False,
    ),
    "literal": (overlay("configMapGenerator:\n- name: a\n- {name: b, literals: [«c|c=d»]}"), "KEY=value", False),
    "replicas": (overlay("nameSuffix: -a\nreplicas:\n- {name: «web-b|web», count: 1}"), "name: web", False),
    "replacement source": (overlay(replacement(source="«metadata.a|metadata.name»")), "correct the path", False),
    "replacement target": (overlay(replacement(target="«spec.a|metadata.name»")), "create: true", False),
    "replacement of nothing": (overlay(replacement(kind="«Job|Deployment»")), "kind and name", False),
    "namespace": (overlay("- a.yaml\n«namespace: a|»", a=patch(more="  namespace: b\n")), "rename one", False),
    "another error": (
        overlay("namespace: a\nvars:\n«- {name: A, objref: {kind: Job, name: a, apiVersion: v1}}|»"),
        "the error",
        False,
    ),
    "option": (
        overlay(options="kustomize:\n  namePrefix: a-\n  replicas:\n  - {name: «wbe|web», count: 1}"),
        "name: web",
        False,
    ),
    "beside an option": (
        overlay("patches:\n- path: p.yaml", "kustomize: {namespace: a}", p=patch("«wbe|web»")),
        "name: web",
        False,
    ),
}
SILENT = {
    "target misspelt": (overlay(targeted("name: «wbe|web»")), "name: web", False),
    "target with prefix": (overlay(targeted("name: «a-web|web»", "namePrefix: a-\n")), "name: web", True),
    "target namespace": (
        overlay(targeted("name: web\n«    namespace: a|»", "namespace: a\n")),
        "remove namespace",
        False,
    ),
    "target version": (overlay(targeted("kind: Deployment\n    version: «v2|v1»")), "version: v1", False),
    "target kind": (overlay(targeted("name: web\n    kind: «deployment|Deployment»")), "kind: Deployment", False),
    "target in an overlay": (
        overlay("- a.yaml", base=targeted("name: «probe|web»"), a=config_map()),
        "name: web",
        False,
    ),
    "target of an option": (
        overlay(options="kustomize:\n  patches:\n  - target: {name: «wbe|web»}\n    patch: '[]'"),
        "name: web",
        False,
    ),
    "image misspelt": (
        overlay("images:\n- name: «web|example.com/web»\n  newTag: '2'"),
        "mean example.com/web?",
        False,
    ),
    "image renamed below": (
        overlay(
            "images:\n- {name: «example.com/web|other.com/web», newTag: '2'}",
            base="images:\n- {name: example.com/web, newName: other.com/web}",
        ),
        "mean other.com/web?",
        False,
    ),
    "image of an option": (
        overlay(
            "images:\n- {name: example.com/web, newName: a.com/web}",
            "kustomize:\n  images:\n  - «|example.com/web=»a.com/web:2",
        ),
        "example.com/web=a.com/web:2",
        True,
    ),
    "list twice": (overlay("«resources:\n|»- a.yaml", a=config_map()), "under one resources", False),
    "inner key twice": (overlay("images:\n- name: example.com/web\n  newTag: a\n«  newTag: b|»"), "newTag once", False),
}
HARMLESS = {
    "pattern": overlay(targeted("name: w.*")),
    "label": overlay(targeted("labelSelector: a=b"), base="commonLabels: {a: b}"),
    "either name": overlay(
        targeted("name: a-web") + targeted("name: web").removeprefix("patches:").replace("2", "3"),
        base="namePrefix: a-",
    ),
    "deleted": overlay(
        "- a.yaml\npatches:\n- {path: p.yaml, target: {name: 'w.b'}}", a=config_map(), p=patch() + "$patch: delete"
    ),
    "deleted above": overlay(
        "patches:\n- path: p.yaml",
        base=targeted("name: 'w.b'") + "\nimages: [{name: example.com/web, newTag: a}]",
        p=patch() + "$patch: delete",
    ),
    "generated": overlay(
        "namePrefix: a-\nconfigMapGenerator: [{name: b}]\n" + targeted("name: b").replace("/spec/", "/")
    ),
    "component": overlay(
        "components: [more]",
        more__kustomization=f"{COMPONENT}{targeted('name: other')}\nimages: [{{name: a, newTag: b}}]",
    ),
    "from a component": overlay(
        targeted("name: probe").replace("/spec/", "/"),
        "kustomize: {components: [more]}",
        more__kustomization=f"{COMPONENT}resources: [a.yaml]",
        more__a=config_map(),
    ),
    "tag set again": overlay(
        "images: [{name: b, newTag: '3'}]",
        "kustomize: {images: ['b:4']}",
        base="images: [{name: example.com/web, newName: b, newTag: '2'}]",
    ),
    "commented out": overlay("# - a.yaml", a=config_map()),
    "no manifests": overlay(
        values="a: b", a_example=config_map(), skaffold="apiVersion: skaffold/v4\nkind: Config\nmetadata: {name: a}"
    ),
    "saved output": overlay("- a.yaml", a=config_map(), out=f"{config_map()}---\n{WEB}"),
    "applied by a script": overlay(a=config_map()) | {"up.sh": 'kubectl apply -f "$HERE"/top/a.yaml'},
    "listed elsewhere": overlay(a=config_map()) | {"kustomization.yaml": "resources: [top/a.yaml]"},
    "equal keys": overlay("namespace: a\nnamespace: a"),
}


def laid_out(folder, files, side):
    write_marked(folder, {path: _MARK.sub(rf"\{side}", text) for path, text in files.items()})
    return folder


def raised(report):
    return [found for found in report["findings"] if found["severity"] != "note"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [*FAILING, *SILENT])
def test_a_fault_is_on_its_line_and_the_advice_mends_it(tmp_path, name):
    files, advice, is_certain = (FAILING | SILENT)[name]
    wrong, right = laid_out(tmp_path / "wrong", files, 1), laid_out(tmp_path / "right", files, 2)
    [place] = [(path, text.partition("«")[0].count("\n") + 1) for path, text in files.items() if "«" in text]
    [finding] = raised(run(wrong))
    assert (finding["path"], finding["line"]) == place, finding
    assert finding["severity"] == ("error" if name in FAILING else "warning")
    assert advice in finding["fix"]
    report = run(right)
    assert (raised(report), [found["status"] for found in report["applications"]]) == ([], ["ok"])
    assert finding["fixable"] == is_certain
    if is_certain:
        run(wrong, "--fix")
        assert contents(wrong) == contents(right)


@pytest.mark.parametrize("name", HARMLESS)
def test_what_works_is_not_reported(tmp_path, name):
    report = run(laid_out(tmp_path, HARMLESS[name], 1))
    assert (report["findings"], [found["status"] for found in report["applications"]]) == ([], ["ok"])


ENABLED = "  kustomize.buildOptions: --enable-helm\n"
FOLLOWED = {
    "kustomization-key-twice": ("web/kustomization.yaml", "namespace: shop\nresources:\n", ""),
    "kustomize-duplicate-key": ("web/settings.yaml", "  colour: grey\n", ""),
    "kustomize-generate-name": ("web/notify.yaml", "generateName: notify-", "name: notify"),
    "kustomize-helm-not-enabled": ("argocd/argocd-cm.yaml", "\ndata:\n", f"\ndata:\n{ENABLED}"),
    "kustomize-image-renamed": ("app.yaml", "- registry", "- web-image=registry"),
    "kustomize-manifest-forgotten": ("web/kustomization.yaml", "resources:\n", "resources:\n  - settings.yaml\n"),
    "kustomize-merge-patch-wrong-name": ("overlays/dev/scale.yaml", "web-dev", "web"),
    "kustomize-patch-target-unmatched": ("overlays/prod/kustomization.yaml", "name: web", "name: storefront"),
    "kustomize-patches-no-file": ("web/kustomization.yaml", "", "resources: [deployment.yaml]\n"),
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_following_the_advice_on_a_case_leaves_no_finding(tmp_path, name):
    path, old, new = FOLLOWED[name]
    file = Case(CASES / name).copy_to(tmp_path) / path
    assert len(run(tmp_path)["findings"]) == 1
    file.write_text((file.read_text() if old else "").replace(old, new))
    report = run(tmp_path)
    assert (report["findings"], {found["status"] for found in report["applications"]}) == ([], {"ok"})


def test_a_forgotten_patch_is_told_from_a_forgotten_object(tmp_path):
    findings = run(laid_out(tmp_path, overlay(a=config_map(), p=patch()), 1))["findings"]
    advice = {found["path"]: found["fix"].partition(" in ")[0] for found in findings}
    assert advice == {
        "top/a.yaml": "add  - a.yaml  under resources",
        "top/p.yaml": "add  - path: p.yaml  under patches",
    }


def test_a_patch_for_every_object_of_a_kind_is_only_a_note(tmp_path):
    [finding] = run(laid_out(tmp_path, overlay(targeted("kind: CronJob")), 1))["findings"]
    assert (finding["rule"], finding["severity"]) == ("kustomize-patch-unmatched", "note")


@pytest.mark.parametrize("ending", ["\r\n", "\n"])
def test_lines_are_right_after_a_byte_order_mark_and_accents(tmp_path, ending):
    files = overlay('# café\nimages:\n- name: example.com/web\n  newTag: «1.20|"1.20"»')
    files["top/kustomization.yaml"] = "\ufeff" + files["top/kustomization.yaml"].rstrip().replace("\n", ending)
    wrong, right = laid_out(tmp_path / "wrong", files, 1), laid_out(tmp_path / "right", files, 2)
    assert [found["line"] for found in run(wrong)["findings"]] == [6]
    run(wrong, "--fix")
    assert contents(wrong) == contents(right)


class TestExecGenerator:
    def test_only_its_own_objects_are_unchecked(self, tmp_path):
        report = run(laid_out(tmp_path, overlay("generators: [g.yaml]", g=KSOPS), 1))
        assert [(found["rule"], found["path"]) for found in report["findings"]] == [
            ("kustomize-generator-not-run", "top/g.yaml")
        ]
        assert [found["status"] for found in report["applications"]] == ["ok"]

    def test_a_fault_beside_it_is_found(self, tmp_path):
        files = overlay("generators: [g.yaml]\npatches: [{path: p.yaml}]", g=KSOPS, p="spec: {}")
        assert [found["path"] for found in raised(run(laid_out(tmp_path, files, 1)))] == ["top/p.yaml"]

    @pytest.mark.parametrize(
        "files",
        [
            overlay(
                "generators: [g.yaml]\npatches: [{path: p.yaml}]",
                g=KSOPS,
                p=config_map().replace("ConfigMap", "Secret"),
            ),
            overlay("transformers: [g.yaml]", g=KSOPS),
            overlay(g=KSOPS) | {"top/kustomization.yaml": "generators: [g.yaml]"},
        ],
    )
    def test_what_depends_on_it_is_unchecked(self, tmp_path, files):
        report = run(laid_out(tmp_path, files, 1))
        assert (raised(report), [found["status"] for found in report["applications"]]) == ([], ["unchecked"])


def test_a_mention_of_enable_helm_anywhere_leaves_the_source_unchecked(tmp_path):
    Case(CASES / "kustomize-helm-not-enabled").copy_to(tmp_path)
    write_marked(tmp_path, {"install/main.tf": 'set { name = "kustomize.buildOptions", value = "--enable-helm" }'})
    report = run(tmp_path)
    assert (raised(report), {found["status"] for found in report["applications"]}) == ([], {"ok", "unchecked"})


def test_a_failing_chart_of_a_kustomization_is_placed_on_its_entry(tmp_path):
    files = overlay("helmCharts:\n- {name: good, releaseName: a}\n- {name: bad, releaseName: b}")
    files |= chart(folder="top/charts/good") | chart('{{ fail "no" }}', folder="top/charts/bad")
    files[".preflight.toml"] = 'kustomize-options = "--enable-helm"'
    [finding] = raised(run(laid_out(tmp_path, files, 1)))
    assert (finding["path"], finding["line"]) == ("top/kustomization.yaml", 5)


@pytest.mark.parametrize(
    ("name", "file", "line"),
    [
        ("line twice", "top/a.yaml", 7),
        ("missing in base", "base/kustomization.yaml", 3),
        ("patch misspelt", "top/kustomization.yaml", 5),
    ],
)
def test_bisect_goes_through_the_build(tmp_path, helm_on_path, name, file, line):
    laid_out(tmp_path, FAILING[name][0] | {".preflight.toml": f'repo-urls = ["{REPO_URL}"]'}, 1)
    arguments = ["bisect", tmp_path / file, "--app", tmp_path / "app.yaml", "--offline"]
    found = json.loads(preflight(*arguments, "--format", "json").out)
    assert (len(found["causes"]), found["fix_lines"]) == (1, [line])
    assert "Kustomize and Argo CD" in preflight(*arguments).out
