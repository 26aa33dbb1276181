"""Ways in which a broken change once passed, or a sound one failed."""

import os

import pytest

from tests.builders import REPO_URL, Link, application, application_set, chart, config_map, write
from tests.command import preflight, report
from tests.harness.tools import program
from tests.servers.content import GitRepository

GOOD, BAD = "mode: good\n", "mode: bad\n"
REFUSES = '{{ if eq .Values.mode "bad" }}{{ fail "bad mode" }}{{ end }}\n' + config_map("c")
LOOSE = "kustomize.buildOptions: --load-restrictor LoadRestrictionsNone"
PATCH = "- {op: replace, path: /spec/source/path, value: c}\n"
real = pytest.mark.real


def strict_chart(folder, values=GOOD):
    return chart(folder=folder, values=values) | {f"{folder}/templates/object.yaml": REFUSES}


@pytest.fixture
def repository(request, tmp_path, monkeypatch):
    if request.node.get_closest_marker("real"):
        request.getfixturevalue("helm_on_path")
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", REPO_URL)
    monkeypatch.chdir(made.path)
    return made


def commit(repository, files):
    write(repository.path, files)
    repository.commit({})


def code(*flags):
    return preflight("check", "--offline", *flags).code


CHANGES = {
    "a link to values": (
        strict_chart("c")
        | {"e/1.yaml": GOOD, "e/2.yaml": BAD, "e/v.yaml": Link("1.yaml")}
        | {"apps/a.yaml": application(name="a", path="c", helm={"valueFiles": ["../e/v.yaml"]})},
        {"e/v.yaml": Link("2.yaml")},
    ),
    "a link in a source's path": (
        strict_chart("v1/c")
        | strict_chart("v2/c", BAD)
        | {"current": Link("v1"), "apps/a.yaml": application(name="a", path="current/c")},
        {"current": Link("v2")},
    ),
    "a file behind a linked folder": (
        strict_chart("v1/c") | {"current": Link("v1"), "apps/a.yaml": application(name="a", path="current/c")},
        {"v1/c/values.yaml": BAD},
    ),
    "a deleted overlay": (
        strict_chart("c")
        | {"apps/a.yaml": application(name="a", path="unset"), "apps/kustomization.yaml": "resources: [a.yaml]\n"}
        | {"o/p.yaml": PATCH}
        | {"o/kustomization.yaml": "resources: [../apps]\npatches: [{path: p.yaml, target: {kind: Application}}]\n"},
        {"o/p.yaml": None, "o/kustomization.yaml": None},
    ),
    "build options": (
        {"k/kustomization.yaml": "resources: [../a.yaml]\n", "a.yaml": config_map("a")}
        | {
            "apps/a.yaml": application(name="a", path="k"),
            "cm.yaml": config_map("argocd-cm", LOOSE),
        },
        {"cm.yaml": config_map("argocd-cm")},
    ),
    "a Chart.yaml that comes": (
        {"c/ci/x.yaml": "a: 1\na: 2\n", "c/values.yaml": "a: 1\n"},
        {
            "c/Chart.yaml": chart(folder="c")["c/Chart.yaml"],
            ".preflight.toml": '[severity]\nduplicate-key = "warning"\n',
        },
    ),
    "a Chart.yaml that goes": (
        strict_chart("c") | {"apps/a.yaml": application(name="a", path="c", helm={"releaseName": "a"})},
        {"c/Chart.yaml": None},
    ),
}


@real
@pytest.mark.parametrize(("base", "change"), CHANGES.values(), ids=CHANGES)
def test_since_sees_what_a_full_check_sees(repository, base, change):
    commit(repository, base)
    assert code("--fail-on", "warning") == 0
    write(repository.path, change)
    assert (code("--fail-on", "warning"), code("--fail-on", "warning", "--since", "HEAD")) == (1, 1)


@real
@pytest.mark.parametrize("way", [("--since", "HEAD"), ("--baseline", "../baseline.json")])
def test_a_namesake_that_fails_already_hides_nothing(repository, way):
    failing = application(name="web", path="c", helm={"valuesObject": {"mode": "bad"}})
    commit(
        repository, strict_chart("c") | {"dev/web.yaml": failing, "prod/web.yaml": application(name="web", path="c")}
    )
    assert (code("--write-baseline", "../baseline.json"), code(*way)) == (0, 0)
    write(repository.path, {"c/values.yaml": BAD})
    [new] = report("--offline", *way)["findings"]
    assert [place["path"] for place in new["related"]][:1] == ["prod/web.yaml"]


@real
@pytest.mark.parametrize("change", [{"root/templates/kid.yaml": "{{ if }"}, {"root/templates/kid.yaml": None}])
def test_what_is_hidden_or_deleted_is_not_fixed(repository, change):
    kid = application(name="kid", path="c", helm={"valuesObject": {"mode": "bad"}})
    files = {"root/templates/kid.yaml": kid, "apps/root.yaml": application(name="root", path="root")}
    commit(repository, strict_chart("c") | strict_chart("root") | files)
    assert report("--offline")["findings"]
    write(repository.path, change)
    assert report("--offline", "--since", "HEAD")["fixed"] == []


def test_an_unchecked_sibling_does_not_fail_the_change(repository):
    generator = {"git": {"repoURL": REPO_URL, "revision": "HEAD", "directories": [{"path": "live/*"}]}}
    files = {"live/a/map.yaml": config_map("a"), "live/b/.argocd-source.yaml": "plugin: {name: vault}\n"}
    commit(repository, files | {"set.json": application_set("live", generator, "{{path.basename}}", path="{{path}}")})
    write(repository.path, {"live/a/map.yaml": config_map("a", {"edited": "yes"})})
    assert (code("--strict"), code("--strict", "--since", "HEAD")) == (1, 0)


def test_changed_values_of_a_chart_that_cannot_be_fetched_are_unchecked(repository):
    remote = {"repoURL": "https://charts.example.com", "chart": "web", "targetRevision": "1.0.0"}
    sources = remote | {"helm": {"valueFiles": ["$values/env/a.yaml"]}}, {"ref": "values"}
    commit(repository, {"app.yaml": application(*sources, name="web"), "env/a.yaml": GOOD})
    write(repository.path, {"env/a.yaml": BAD})
    assert code("--strict", "--since", "HEAD") == 1


@pytest.mark.parametrize("flags", [(), ("--since", "HEAD")])
def test_strict_fails_if_applications_are_made_and_none_is_checked(repository, flags):
    needs_a_value = application(name='{{ required "set it" .Values.name }}', path="x")
    commit(repository, chart(folder="root") | {"root/templates/app.yaml": needs_a_value, "values.yaml": GOOD})
    write(repository.path, {"values.yaml": BAD})
    outcome = preflight("check", "--offline", "--strict", *flags)
    assert (outcome.code, "root was not taken for a root" in outcome.out) == (1, True)
    assert preflight("check", "--offline", *flags).code == 0


def test_a_sparse_checkout_is_unchecked_and_not_failing(repository):
    files = {f"apps/{name}.yaml": application(name=name, path=name) for name in ("here", "away")}
    commit(repository, files | {"here/map.yaml": config_map("a"), "away/map.yaml": config_map("b")})
    repository.git("sparse-checkout", "set", "apps", "here")
    listed = report("--offline")["applications"]
    assert [(one["status"], one["gap"]) for one in listed] == [("unchecked", "not-checked-out"), ("ok", None)]
    assert (code(), code("--strict")) == (0, 1)


def test_a_submodule_folder_that_goes_is_noticed_by_a_warm_cache(repository):
    commit(repository, {".gitmodules": '[submodule "s"]\n\tpath = s\n', "a.yaml": application(name="a", path="s/c")})
    (repository.path / "s").mkdir()
    assert code() == 0
    (repository.path / "s").rmdir()
    assert code() == 1


@real
def test_a_file_that_appears_during_a_check_leaves_no_stale_pass(repository, tmp_path, monkeypatch):
    kid = application(name="kid", path="c", helm={"valueFiles": ["../prod.yaml"]})
    files = {"root/templates/kid.yaml": kid, "apps/root.yaml": application(name="root", path="root")}
    commit(repository, strict_chart("c") | chart(folder="root") | files)
    late = repository.path / "prod.yaml"
    script = f'#!/bin/sh\n[ "$1" = template ] && rm {tmp_path}/once 2>/dev/null && touch {late}\n'
    write(tmp_path, {"once": "", "bin/helm": f'{script}exec {program("helm")} "$@"\n'})
    (tmp_path / "bin/helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    code()
    late.unlink()
    assert code() == 1


def test_a_cache_that_cannot_be_written_is_an_error(repository, tmp_path, monkeypatch):
    commit(repository, {"a.yaml": application(name="a", path="d"), "d/map.yaml": config_map("a")})
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(write(tmp_path, {"file": ""}) / "file/cache"))
    outcome = preflight("check", "--offline")
    assert (outcome.code, "cannot write to the cache" in outcome.err) == (2, True)


def test_a_folder_of_values_fetches_nothing_for_applications_elsewhere(repository, web):
    remote = {"repoURL": f"{web.url}/other.git"}
    generator = {"git": remote | {"revision": "HEAD", "directories": [{"path": "*"}]}}
    files = {
        "apps/git.yaml": application(name="git", path="d", **remote),
        "apps/chart.yaml": application(name="chart", repoURL=web.url, chart="c", targetRevision="1.0.0"),
        "apps/built.yaml": application(name="built", path="k"),
        "k/kustomization.yaml": f"resources: [{web.url}/a.yaml]\n",
        "apps/set.json": application_set("set", generator, "{{path}}", path="{{path}}", **remote),
    }
    commit(repository, files | {"env/values.yaml": GOOD})
    assert (report("env", "--allow-host", web.host)["applications"], web.log) == ([], [])
    report("--allow-host", web.host)
    assert web.log


@real
@pytest.mark.parametrize("words", ["set db to the release name of your database", "failed to parse the DSN"])
def test_a_charts_own_words_are_not_taken_for_helms(repository, words):
    template = {"c/templates/object.yaml": f'{{{{ required "{words}" .Values.db }}}}'}
    commit(repository, chart(folder="c") | template | {"a.yaml": application(name="a", path="c")})
    [found] = report("--offline")["findings"]
    assert (found["message"], found["fix"]) == ("The chart refuses these values", "set what its message asks for")


def test_a_syntax_error_in_the_cluster_secrets_has_its_line(repository):
    commit(
        repository, {"a.yaml": application(name="a", path="."), "../c.yaml": "kind: Secret\nmetadata:\n\tname: prod\n"}
    )
    outcome = preflight("check", "--offline", "--cluster-secrets", "../c.yaml")
    assert (outcome.code, "c.yaml:3: " in outcome.err) == (2, True)


@pytest.mark.parametrize("flags", [(), ("--since", "HEAD")])
@pytest.mark.parametrize("locked", ["apps/b.yaml", "locked"])
def test_what_cannot_be_read_is_an_error_and_the_rest_is_checked(repository, monkeypatch, locked, flags):
    files = {f"{folder}/b.yaml": application(name=folder, path="d") for folder in ("apps", "locked")}
    commit(repository, files | {"apps/a.yaml": application(name="a", path="d"), "d/map.yaml": config_map("a")})
    write(repository.path, {"d/map.yaml": config_map("b")})

    def refusing(call):
        def refuse(path, *rest, **named):
            if str(path).rstrip("/") == str(repository.path / locked):
                raise PermissionError(13, "Permission denied")
            return call(path, *rest, **named)

        return refuse

    # Root can read everything, so the refusals are staged.
    for name in ("open", "scandir", "stat"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    outcome = preflight("check", "--offline", *flags)
    assert (outcome.code, f"{locked}: Permission denied" in outcome.err, "(2 ok)" in outcome.out) == (2, True, True)
