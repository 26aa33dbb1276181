"""The kinds of fault that people report of a render, each beside the cases in which preflight must say nothing."""

import json

import pytest

from tests.builders import REPO_URL, application, argo, chart, config_map, manifest, write_marked
from tests.harness.cases import documents
from tests.rules.checking import marks_for, run
from tests.servers.content import GitRepository

CASES = []


def case(name, rule, files, fix="", severity="warning", release="3.4.3"):
    CASES.append(pytest.param(rule, files, fix, severity, release, id=f"{rule}: {name}", marks=marks_for(files)))


def watching(paths, *sources, mark=""):
    annotation = f"annotations:\n  argocd.argoproj.io/manifest-generate-paths: '{paths}'{mark}"
    return {"app.yaml": application(*sources, metadata=annotation)}


rule, shared = "generate-paths-incomplete", "path: chart\nhelm: {valueFiles: [../envs/prod.yaml]}"
files = chart(values="a: 1\n") | {"envs/prod.yaml": "a: 2\n"}
case("a values file", rule, files | watching(".", shared, mark=" #<"), ";/envs ")
case("it is named", rule, files | watching(".;../envs", shared))
case("a glob", rule, files | watching(".;/envs/*.yaml", shared))
case("a space", rule, files | watching(".; /envs", shared))
case("a space before 3.4", rule, files | watching(".; /envs", shared, mark=" #<"), release="3.1.9")
case("a comma", rule, files | watching(".,/envs", shared, mark=" #<"), ";.;/envs ")
wrapper = chart(more="dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n") | chart(folder="lib")
case("a local dependency", rule, wrapper | watching(".", "path: chart", mark=" #<"), ";/lib ")
plain = {"web/a.yaml": config_map()}
case("the path again", rule, plain | watching("web", "path: web", mark=" #<"), "with a slash")
case("the whole repository", rule, plain | watching("/", "path: web"))
case("the top", rule, {"a.yaml": config_map()} | watching(".", "path: .\ndirectory: {include: a.yaml}"))


def kustomized(kustomization, *manifests):
    return {
        "app.yaml": application(path="web"),
        "web/kustomization.yaml": f"resources: [all.yaml]\n{kustomization}\n",
        "web/all.yaml": "---\n".join(manifests),
    }


def pod(mark="", metadata=""):
    container = f"  containers: [{{name: a, image: a, envFrom: [{{configMapRef: {{name: settings}}}}]}}]{mark}"
    return manifest("Pod", "web", "spec:", container, metadata=metadata)


def custom(line):
    return manifest("Shop", "web", "spec:", f"  {line}", api="example.com/v1")


rule, generator = "kustomize-name-not-followed", "configMapGenerator: [{name: settings, literals: [a=b]}]"
keys = generator.replace("configMap", "secret")
case("another namespace", rule, kustomized(generator, pod(" #<", "namespace: shop")), "namespace: shop")
case("followed", rule, kustomized(generator, pod()))
case("a Secret", rule, kustomized(keys, custom("existingSecret: settings #<")), "path: spec/existingSecret")
case("a prefix", rule, kustomized("namePrefix: a-", config_map("settings"), custom("configMapName: settings #<")))
case(
    "no hash",
    rule,
    kustomized(f"{keys}\ngeneratorOptions: {{disableNameSuffixHash: true}}", custom("secretName: settings")),
)
case("the other kind", rule, kustomized(generator, custom("secretName: settings")))
case("no reference", rule, kustomized(keys, custom("secretStoreRef: {name: settings}")))


def inflated(entry, template, more=""):
    files = kustomized(f"{more}helmCharts:\n  - {entry}", config_map("own", "profile: default"))
    return (
        files | chart(template, "{}\n", "web/charts/shop") | {".preflight.toml": 'kustomize-options = "--enable-helm"'}
    )


rule, host = "kustomize-chart-namespace", config_map(data="host: db.{{ .Release.Namespace }}.svc")
case("in a host name", rule, inflated("name: shop #<", host), "namespace: demo")
case("it is set", rule, inflated("{name: shop, namespace: demo}", host))
case("the chart does not print it", rule, inflated("name: shop", config_map()))
case("default is meant", rule, inflated("name: shop", host, "namespace: default\n"))


def rolling(*steps, policy="{}", mark=""):
    template = {
        "metadata": {"name": "{{env}}", "labels": {"env": "{{env}}"}},
        "spec": {"project": "default", "destination": {"name": "in-cluster", "namespace": "a"}}
        | {"source": {"repoURL": REPO_URL, "path": "web"}, "syncPolicy": json.loads(policy)},
    }
    strategy = (
        "strategy:",
        "  type: RollingSync",
        "  rollingSync:",
        f"    steps:{mark}",
        *(f"      - matchExpressions: {step}" for step in steps),
    )
    generators = [{"list": {"elements": [{"env": "dev"}, {"env": "prod"}]}}]
    return plain | {
        "app.yaml": argo("ApplicationSet", "shop", {"generators": generators, "template": template}, *strategy)
    }


rule, dev = "applicationset-step-missing", "[{key: env, operator: In, values: [dev]}]"
case("one is forgotten", rule, rolling(dev, policy='{"automated": {}}', mark=" #<"), "add a step")
case("one may be synced by hand", rule, rolling(dev, mark=" #<"), severity="note")
case("another operator", rule, rolling(dev, "[{key: env, operator: Exists}] #<"), "In or NotIn")
case("NotIn takes the rest", rule, rolling(dev, dev.replace("In", "NotIn")))
case("an empty step takes all", rule, rolling(dev, "[]"))


def strict(values, own="{}\n", alias=""):
    inner = {"type": "object", "additionalProperties": False, "properties": {"size": {"type": "number"}}}
    schema = {"values.schema.json": json.dumps({"properties": {"disk": inner}})}
    wrapper = chart(values=own, more=f"dependencies: [{{name: db, version: 1.0.0, alias: '{alias}'}}]\n")
    source = application("path: chart\nhelm: {valueFiles: [prod.yaml]}")
    return wrapper | chart(folder="chart/charts/db", files=schema) | {"chart/prod.yaml": values, "app.yaml": source}


for release in ("2.12.3", "3.4.3"):
    misspelt = strict("store:\n  disk:\n    size: 1\n    sise: 2 #<\n", alias="store")
    case(f"a key under an alias, {release}", "render-fails", misspelt, "correct its name", "error", release)
    mistyped = strict("disk: {size: 1}\n", "db:\n  disk:\n    size: large #<\n")
    case(f"a type in the chart's own values, {release}", "render-fails", mistyped, "", "error", release)


def hooked(annotations, name="data"):
    claim = manifest("PersistentVolumeClaim", name, metadata=f"annotations: {annotations}")
    return {"app.yaml": application(path="web"), "web/claim.yaml": claim}


case("a claim at install and upgrade", "hook-differs", hooked("{helm.sh/hook: 'pre-install,pre-upgrade'} #<"))
kept = "{argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookFailed}"
case("a claim that is kept", "hook-differs", hooked(kept))


@pytest.mark.parametrize(("rule", "files", "fix", "severity", "release"), CASES)
def test_the_marked_line_is_reported(rule, files, fix, severity, release, tmp_path):
    marked = write_marked(tmp_path, files)
    result = run(tmp_path, release=release)
    found = [one for one in result["findings"] if one["rule"] == rule]
    assert {f"{one['path']}:{one['line']}" for one in found} == marked, result["findings"]
    assert all(one["severity"] == severity and fix in one["fix"] for one in found), found
    assert {one["status"] for one in result["applications"] if one["kind"] == "Application"} == {
        "fails" if severity == "error" else "ok"
    }


@pytest.mark.real
def test_a_chart_and_its_values_cannot_be_at_two_revisions_of_one_repository(repo_server, tmp_path):
    """As in https://github.com/argoproj/argo-cd/issues/12159."""
    sources = "targetRevision: v1\npath: chart\nhelm: {valueFiles: [$values/prod.yaml]}", "ref: values"
    repository = GitRepository(tmp_path)
    repository.commit(chart() | {"prod.yaml": "a: 1\n"})
    repository.git("tag", "v1")
    repository.commit({"app.yaml": application(*sources)})
    [declared] = documents(application(*sources).encode())
    refusal = "cannot reference a different revision of the same repository"
    assert refusal in repo_server("3.4.3").render(declared, {REPO_URL: tmp_path.as_uri()}).error
    assert [one["rule"] for one in run(tmp_path)["findings"] if refusal in json.dumps(one)] == ["source-invalid"]
