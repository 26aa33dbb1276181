import json

import pytest

from tests.builders import REPO_URL, application, application_set, argo, chart, config_map, write
from tests.command import preflight, report
from tests.servers.content import GitRepository

TWO = '[environments.dev]\nroots = ["dev.yaml"]\n\n[environments.prod]\nroots = ["prod.yaml"]\n'
NUMBER_IN_LABEL = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {a: 1}\n"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", REPO_URL)
    made.commit(
        {name: application(name="web", path="d") for name in ("dev.yaml", "prod.yaml")} | {"d/a.yaml": config_map("a")}
    )
    monkeypatch.chdir(made.path)
    return made


def listed(*flags):
    return [(one["name"], one["environment"], one["status"]) for one in report("--offline", *flags)["applications"]]


def secret(name):
    metadata = {"name": name, "labels": {"argocd.argoproj.io/secret-type": "cluster", "team": "a"}}
    fields = {"name": name, "server": f"https://{name}.example.com"}
    return json.dumps({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": fields})


def per_cluster(name):
    return application_set(
        name, {"clusters": {"selector": {"matchLabels": {"team": "a"}}}}, name + "-{{name}}", path="d"
    )


def test_each_environment_has_its_own_applications_and_may_be_chosen(repository):
    assert listed() == [("web", None, "ok")]
    repository.commit({".preflight.toml": TWO})
    assert listed() == [("web", "dev", "ok"), ("web", "prod", "ok")]
    assert listed("--environment", "prod") == [("web", "prod", "ok")]
    assert "did you mean prod?" in preflight("check", "--environment", "prd").err


def test_an_environment_overrides_the_top_and_a_flag_overrides_both(repository):
    repository.commit({".preflight.toml": f'argocd = "2.12.3"\n{TWO}argocd = "3.4.3"\n', "d/a.yaml": NUMBER_IN_LABEL})
    assert listed() == [("web", "dev", "fails"), ("web", "prod", "ok")]
    assert listed("--argocd", "3.4.3") == [("web", "dev", "ok"), ("web", "prod", "ok")]


@pytest.mark.parametrize("form", ["text", "markdown", "github", "sarif", "junit"])
def test_one_cause_is_one_finding_that_names_each_environment(repository, form):
    repository.commit({".preflight.toml": TWO, "d/a.yaml": "kind: [\napiVersion: v1\nmetadata: {}\n"})
    [found] = report("--offline")["findings"]
    assert [(one["name"], one["environment"]) for one in found["applications"]] == [("web", "dev"), ("web", "prod")]
    assert (found["application"], found["environment"]) == ("web", "dev")
    text = preflight("check", "--offline", "--format", form).out.replace("\\", "")
    assert ("web (dev)" in text, "web (prod)" in text) == (True, True)


def test_declaring_environments_makes_no_old_failure_new_and_removes_nothing(repository):
    repository.commit({"d/a.yaml": "kind: [\napiVersion: v1\nmetadata: {}\n"})
    repository.commit({".preflight.toml": TWO})
    result = report("--offline", "--since", "HEAD^", "--stage", "sync")
    assert (result["findings"], result["fixed"]) == ([], [])


def test_applications_that_no_environment_reaches_are_named(repository):
    repository.commit({".preflight.toml": TWO, "stray.yaml": application(name="stray", path="d")})
    assert any("stray.yaml" in notice for notice in report("--offline")["notices"])


def test_a_check_of_one_folder_does_not_call_the_applications_outside_it_unreached(repository):
    files = {"root.yaml": application(name="root", path="apps"), "apps/web.yaml": application(name="web", path="d")}
    repository.commit(files | {".preflight.toml": '[environments.dev]\nroots = ["root.yaml"]\n'})
    result = report("d", "--offline")
    assert ([one["name"] for one in result["applications"]], result["notices"]) == (["web"], [])


def test_a_root_that_is_not_committed_fails_on_its_line_of_the_config(repository):
    repository.commit(
        {".preflight.toml": '[environments.dev]\nroot = { path = "d" }\n[environments.prod]\nroot = { path = "e" }\n'}
    )
    assert listed() == [("root", "dev", "ok"), ("root", "prod", "fails")]
    assert [(one["path"], one["line"]) for one in report("--offline")["findings"]] == [(".preflight.toml", 4)]


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_a_root_chart_with_values_for_each_environment(repository):
    files = chart(folder="root") | {"root/templates/object.yaml": application(name="{{ .Values.name }}", path="d")}
    table = '[environments.{0}]\nroot = {{ path = "root", value-files = ["values-{0}.yaml"] }}\n'
    files |= {f"root/values-{name}.yaml": f"name: {name}-web\n" for name in "ab"}
    repository.commit(files | {".preflight.toml": table.format("a") + table.format("b")})
    assert sorted(one[:2] for one in listed()) == [("a-web", "a"), ("b-web", "b"), ("root", "a"), ("root", "b")]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[environments.a]\n\nrots = []\n", ":3: environments: a: unknown key 'rots'; did you mean roots?"),
        ('[environments.a]\n[environments.b]\nexclude = ["x"]\n', ":3: environments: b: exclude holds for the whole"),
        ("[environments.a]\nroot = {}\n", ":2: environments: a: root: needs a path"),
        ('[environments."../a"]\n', "is no name for one"),
        ('[environments.a]\nroots = ["../a.yaml"]\n', "leads outside the repository"),
        ('[environments.a]\n\nroots = ["gone.yaml"]\n', ":3: roots names gone.yaml, which does not exist"),
        ('[environments.a]\ncluster-secrets = "gone.yaml"\n', ":2: cluster-secrets names gone.yaml, which does not"),
    ],
)
def test_a_bad_environment_is_named_with_its_line(repository, text, error):
    outcome = preflight("check", write(repository.path, {".preflight.toml": text}))
    assert (outcome.code, error in outcome.err) == (2, True), outcome.err


def test_cluster_secrets_stay_in_their_environment(repository):
    files = {f"{name}/secret.json": secret(name) for name in ("dev", "prod")} | {"set.yaml": per_cluster("s")}
    table = '[environments.{0}]\nroots = ["set.yaml"]\ncluster-secrets = "{0}/secret.json"\n'
    repository.commit(files | {".preflight.toml": table.format("dev") + table.format("prod")})
    assert listed() == [("s-dev", "dev", "ok"), ("s-prod", "prod", "ok")]


def test_without_environments_they_stay_below_their_root(repository):
    files = {f"{name}.yaml": application(name=name, path=name) for name in ("dev", "prod")}
    files |= {f"{name}/secret.json": secret(name) for name in ("dev", "prod")}
    repository.commit(files | {f"{name}/set.yaml": per_cluster(f"of-{name}") for name in ("dev", "prod")})
    assert sorted(name for name, *_ in listed()) == ["dev", "of-dev-dev", "of-prod-prod", "prod"]


def test_one_application_may_bring_the_secrets_for_the_sets_of_another(repository):
    files = {f"{name}.yaml": application(name=name, path=name) for name in ("dev", "prod")}
    repository.commit(files | {"dev/secret.json": secret("east"), "prod/set.yaml": per_cluster("s")})
    assert ("s-east", None, "ok") in listed()


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_and_in_their_overlay(repository):
    files = {"base/kustomization.yaml": "resources: [set.yaml]", "base/set.yaml": per_cluster("s")}
    for name in ("east", "west"):
        files[f"{name}/kustomization.yaml"] = f"resources: [../base, secret.json]\nnamePrefix: {name}-\n"
        files[f"{name}/secret.json"] = secret(name)
    repository.commit(files)
    result = report("--offline")
    assert sorted(one["name"] for one in result["applications"]) == ["s-east", "s-west", "web"]


def test_a_patch_that_no_kustomization_uses_is_no_applicationset(repository):
    patch = argo("ApplicationSet", "s", "template: {metadata: {}}")
    repository.commit({"o/patches/p.yaml": patch})
    assert preflight("check", "--offline").code == 1
    repository.commit({"o/kustomization.yaml": "resources: []\n"})
    result = report("--offline")
    assert (result["findings"], "o/patches/p.yaml" in result["notices"][0]) == ([], True)
