"""`--plugin NAME=COMMAND`."""

import base64
import os

import pytest

from preflight import api
from tests.builders import REPO_URL, Link, application, chart, config_map, write
from tests.command import preflight
from tests.harness.processes import is_alive, wait_for
from tests.harness.repo_server import Cluster
from tests.harness.tools import program
from tests.plugins.checking import HERE, check, env, serious, verdicts, with_plugin
from tests.servers.content import GitRepository

WEB = {"web/map.yaml": config_map()}
PRINTS_VARIABLES = (
    "printf 'apiVersion: v1\\nkind: ConfigMap\\nmetadata: {name: env}\\ndata: {all: \"%s\"}\\n' "
    "\"$(env -0 | base64 | tr -d '\\n')\""
)


def rendered(folder, command, **options):
    [one] = api.render(folder, plugins={"own": command}, repo_urls=REPO_URL, offline=True, **options)
    assert one.status == "ok", one.reason
    return one.objects


def variables_in(objects):
    text = base64.b64decode(objects[0]["data"]["all"]).decode()
    return dict(line.split("=", 1) for line in text.split("\0") if line)


PLUGINS = {
    "bare": {},
    "full": {
        "env": [
            *env(A="first", SEES="$ARGOCD_APP_NAME ${KUBE_VERSION} [$ARGOCD_ENV_A] [$HOME] $$5", EMPTY=""),
            *env(A="a=b\nsecond"),
        ],
        "parameters": [
            {"name": "image.tag", "string": "<é> & ß"},
            {"name": "größe", "string": ""},
            {"name": "files", "array": ["a.yaml", "b.yaml"]},
            {"name": "set", "map": {"z-1": "x", "a.b": "y"}, "string": "both"},
            {"name": "none", "array": [], "map": {}},
            {"name": "unset"},
        ],
    },
}


@pytest.mark.real
@pytest.mark.parametrize("release", ["2.12.3", "3.4.3"])
def test_the_variables_are_those_of_the_real_cmp_server(tmp_path, repo_server, release):
    server, apis = repo_server(release), ("a.io/v1", "b.io/v1/Thing")
    url = server.commit(write(tmp_path, WEB))
    commit = GitRepository(tmp_path).commit({})

    def argos(objects):
        prefixes = ("ARGOCD_APP_", "ARGOCD_ENV_", "PARAM_", "KUBE_")
        return {name: value for name, value in variables_in(objects).items() if name.startswith(prefixes)}

    with server.plugin("own", PRINTS_VARIABLES):
        for plugin in PLUGINS.values():
            source = {"repoURL": REPO_URL, "path": "web", "targetRevision": "HEAD", "plugin": {"name": "own"} | plugin}
            spec = {"project": "team", "destination": {"namespace": "demo"}, "source": source}
            real = server.render({"metadata": {"name": "demo"}, "spec": spec}, url, Cluster(None, "1.31.0", apis))
            assert real.ok, real.error
            write(tmp_path, {"app.yaml": application(source, project="team")})
            ours = argos(rendered(tmp_path, PRINTS_VARIABLES, argocd=release, kube_version="1.31.0", api_versions=apis))
            theirs = argos(real.manifests)
            # The server read another clone.
            revisions = {name: commit[: len(value)] for name, value in theirs.items() if "APP_REVISION" in name}
            assert ours == theirs | revisions | {"ARGOCD_APP_SOURCE_REPO_URL": REPO_URL}


def test_it_sees_nothing_else_of_the_users_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2")
    monkeypatch.setenv("KUBECONFIG", "/users/own")
    seen = variables_in(rendered(write(tmp_path, WEB | with_plugin()), PRINTS_VARIABLES))
    assert "DEPLOY_TOKEN" not in seen
    assert seen["KUBECONFIG"] != "/users/own"
    assert seen["PATH"] == os.environ["PATH"]


def test_it_works_on_a_copy_of_what_git_would_hold(tmp_path):
    files = {".gitignore": ".env\n", "shared/a.yaml": config_map("a"), "web/link": Link("../shared/a.yaml")}
    write(tmp_path, files | with_plugin() | {"web/run": "#!/bin/sh\ncat link\n"})
    (tmp_path / "web/run").chmod(0o755)
    GitRepository(tmp_path).commit({})
    write(tmp_path, {".env": "TOKEN=1"})
    command = "test ! -e ../.env && test ! -e ../.git && ./run && echo gone > link && touch new"
    for _ in range(2):
        assert [one["metadata"]["name"] for one in rendered(tmp_path, command)] == ["a"]
    assert (tmp_path / "shared/a.yaml").read_text() == config_map("a")
    assert not (tmp_path / "web/new").exists()


def test_no_answer_is_kept(tmp_path):
    folder, outside = write(tmp_path / "repository", WEB | with_plugin()), tmp_path / "outside.yaml"
    for text, verdict in ((config_map(), "ok"), ("no: kind\n", "fails"), (config_map(), "ok")):
        outside.write_text(text)
        assert verdicts(check(folder, {}, "--plugin", f"own=cat {outside}")) == {"demo": verdict}
    assert verdicts(check(folder, {})) == {"demo": "plugin"}


def test_a_change_outside_its_folder_is_checked_and_shown(tmp_path):
    GitRepository(tmp_path).commit(WEB | with_plugin() | {"shared/size": "1\n"})
    flags = ("--since", "HEAD", "--plugin", 'own=test -s ../shared/size && sed "s/k: v/k: s$(cat ../shared/size)/" *')
    write(tmp_path, {"shared/size": "2\n"})
    [changed] = preflight("diff", tmp_path, *HERE, "--format", "json", *flags).json["applications"]
    cause = {"path": "shared/size", "line": 1}
    assert changed["objects"][0]["fields"] == [{"path": "data.k", "before": "s1", "after": "s2", "cause": cause}]
    assert serious(check(tmp_path, {}, *flags)) == []
    assert serious(check(tmp_path, {"shared/size": None}, *flags)) == ["render-fails app.yaml:13"]


def test_a_diff_folds_what_it_makes_up_and_takes_no_chart_for_unused(tmp_path):
    GitRepository(tmp_path).commit(WEB | with_plugin() | chart())
    write(tmp_path, {"chart/values.yaml": "a: 1\n"})
    done = preflight("diff", tmp_path, *HERE, "--since", "HEAD", "--plugin", 'own=sed "s/k: v/k: process$$/" *')
    assert "Folded: values that differ on every render (1)" in done.out
    assert "no Application deploys" not in done.out


def test_a_failure_has_the_commands_words_and_neither_the_command_nor_the_copy(tmp_path):
    report = check(tmp_path, WEB | with_plugin(), "--plugin", 'own=KEY=hunter2; echo "bad $PWD/map.yaml" >&2; exit 3')
    [finding] = report["findings"]
    assert (finding["severity"], finding["line"]) == ("error", 13)
    assert finding["tool_error"] == "error generating manifests: `...` failed exit status 3: bad web/map.yaml"


def test_a_finding_on_a_field_that_passes_through_is_on_its_line(tmp_path):
    files = with_plugin() | {"web/map.yaml": config_map(metadata="labels:\n  version: 1.5")}
    assert serious(check(tmp_path, files, "--plugin", "own=cat map.yaml")) == ["sync-fails web/map.yaml:6"]


@pytest.mark.parametrize(
    ("command", "gap"),
    [
        ("no-such-program template", "plugin"),
        ("no-such-program | cat", "plugin"),
        ("./map.yaml", "plugin"),
        ("echo 'Error: dial tcp: i/o timeout' >&2; exit 1", "unreachable"),
        ("echo 'Error: 401 Unauthorized' >&2; exit 1", "credentials"),
    ],
)
def test_what_this_machine_lacks_is_no_verdict(tmp_path, command, gap):
    assert verdicts(check(tmp_path, WEB | with_plugin(), "--plugin", f"own={command}")) == {"demo": gap}


@pytest.mark.slow
def test_the_time_limit_ends_all_that_it_started(tmp_path):
    flags = ("--timeout", "0.3", "--plugin", f"own=sleep 600 & echo $! > {tmp_path}/pid; wait")
    [result] = check(tmp_path / "repository", WEB | with_plugin(), *flags)["applications"]
    assert result["reason"] == "the command of --plugin did not finish in 0.3 seconds and was stopped"
    assert wait_for(lambda: not is_alive(int((tmp_path / "pid").read_text())), "the end of sleep")


def test_the_repositorys_text_is_never_part_of_the_command(tmp_path):
    files = WEB | with_plugin(env=env(A=f"`touch {tmp_path}/ran`; touch {tmp_path}/ran"))
    assert verdicts(check(tmp_path, files, "--plugin", "own=: $ARGOCD_ENV_A; cat *")) == {"demo": "ok"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "flag", "verdict"),
    [("own", "other", "plugin"), ("own", "*", "ok"), ("", "own", "plugin"), ("", "*", "ok")],
)
def test_it_runs_only_for_the_plugin_that_it_names(tmp_path, name, flag, verdict):
    assert verdicts(check(tmp_path, WEB | with_plugin(name), "--plugin", f"{flag}=cat *")) == {"demo": verdict}


@pytest.mark.parametrize("value", ['"touch ran"', '{ command = "touch ran" }', '["helm"]'])
def test_the_config_cannot_give_a_command(tmp_path, value):
    done = preflight("check", write(tmp_path, WEB | with_plugin() | {".preflight.toml": f"[plugins]\nown = {value}"}))
    assert done.code == 2
    assert ".preflight.toml:2: plugins: own must be one of kustomize, helm, directory, auto; a command" in done.err


@pytest.mark.parametrize("value", ["own", "own=", "=cat", "helmfile --set a=b"])
def test_a_flag_without_a_name_and_a_command_is_refused(tmp_path, value):
    done = preflight("check", tmp_path, "--plugin", value)
    assert (done.code, "write the plugin's name, = and a command" in done.err) == (2, True)


def test_a_fetched_source_is_fetched_only_for_a_command_and_run_in_its_own_files(tmp_path, web):
    GitRepository(web.folder / "other.git").commit(WEB)
    write(
        tmp_path / "own", {"app.yaml": application(path="web", plugin={"name": "own"}, repoURL=f"{web.url}/other.git")}
    )
    options = {"allowed_hosts": web.host, "repo_urls": REPO_URL}
    assert (api.render(tmp_path / "own", **options)[0].status, web.paths) == ("unchecked", [])
    [one] = api.render(tmp_path / "own", plugins={"own": "cat map.yaml"}, **options)
    assert [item["kind"] for item in one.objects] == ["ConfigMap"]


def test_the_api_takes_a_map():
    with pytest.raises(api.PreflightError, match="plugins must map"):
        api.check(plugins=["own=cat"])


HELMFILE = """\
releases:
  - name: shop
    namespace: {{ requiredEnv "ARGOCD_APP_NAMESPACE" }}
    chart: ../chart
    values: ['{{ requiredEnv "ARGOCD_ENV_STAGE" }}.yaml']
"""
TEMPLATE = config_map("shop", 'size: {{ .Values.size | upper | quote }}\nin: "{{ .Release.Namespace }}"')
RUNS_HELMFILE = "helmfile --quiet template"


@pytest.fixture
def helmfile(tmp_path, helm_on_path, monkeypatch):
    """A repository with one release. The real helmfile is on PATH, after the Helm of the other tests."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{program('helmfile').parent}")
    files = {"web/helmfile.yaml.gotmpl": HELMFILE, "web/live.yaml": "a: 1\nsize: small\nb: 2\n"}
    GitRepository(tmp_path / "repository").commit(
        files | chart(TEMPLATE, "size: none\n") | with_plugin(env=env(STAGE="live"))
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "repository")
    return tmp_path / "repository"


@pytest.mark.real
def test_helmfile_is_rendered_and_compared(helmfile):
    flags = (*HERE, "--plugin", f"own={RUNS_HELMFILE}")
    assert "SMALL" in preflight("render", "demo", *flags).out
    write(helmfile, {"web/live.yaml": "a: 1\nsize: large\nb: 2\n"})
    assert [one["data"] for one in rendered(helmfile, RUNS_HELMFILE)] == [{"size": "LARGE", "in": "demo"}]
    [changed] = api.diff(since="HEAD", plugins={"own": RUNS_HELMFILE}, repo_urls=REPO_URL, offline=True).applications
    [field] = changed.objects[0].fields
    assert (field.before, field.after, field.cause.path, field.cause.line) == ("SMALL", "LARGE", "web/live.yaml", 2)


@pytest.mark.real
def test_a_failure_of_helmfile_is_reported_and_bisected(helmfile):
    flags = ("--plugin", f"own={RUNS_HELMFILE}")
    report = check(helmfile, {"web/live.yaml": "a: 1\nsize: 3\nb: 2\n"}, "--since", "HEAD", *flags)
    assert serious(report) == ["render-fails app.yaml:13"]
    assert "wrong type for value" in report["findings"][0]["tool_error"]
    found = preflight("bisect", "web/live.yaml", "--app", "app.yaml", *HERE, "--format", "json", *flags)
    assert found.json["lines"] == [2]
