"""The config says what a plugin renders as."""

import json
import subprocess

import pytest
from ruamel.yaml import YAML

from preflight import api
from tests.builders import REPO_URL, application, chart, config_map, write
from tests.harness.tools import program
from tests.plugins.checking import check, env, serious, verdicts, with_plugin
from tests.servers.content import GitRepository


def config(tool, name="own"):
    return {".preflight.toml": f'[plugins]\n"{name}" = "{tool}"\n'}


def objects(folder, files):
    [one] = api.render(write(folder, files), repo_urls=REPO_URL, offline=True)
    assert one.status == "ok", one.reason
    return list(one.objects)


def names(folder, files):
    return [one["metadata"]["name"] for one in objects(folder, files)]


def test_the_advice_on_an_unknown_plugin_can_be_pasted(tmp_path):
    [result] = check(tmp_path, with_plugin("avp-v1.0") | {"web/a.yaml": config_map()})["applications"]
    setting = result["reason"].partition("as in ")[2].partition(" in .preflight.toml")[0]
    assert verdicts(check(tmp_path, {".preflight.toml": setting.replace("kustomize", "directory")})) == {"demo": "ok"}


def test_a_directory_is_read_at_every_depth_and_strictly(tmp_path):
    files = config("directory") | with_plugin() | {"web/a.yaml": config_map("a"), "web/b/b.yml": config_map("b")}
    assert names(tmp_path, files | {"web/README.md": "# Web", "web/empty.yaml": "# none\n"}) == ["a", "b"]
    assert names(tmp_path, {"web/b/b.yml": config_map("c")}) == ["a", "c"]
    assert serious(check(tmp_path, {"web/b/notes.yaml": "\na: 1\n"})) == ["render-fails web/b/notes.yaml:2"]


def test_each_environment_has_its_own_plugins(tmp_path):
    text = 'roots = "app.yaml"\n[environments.a]\nplugins.own = "directory"\n[environments.b]\n'
    report = check(tmp_path, with_plugin() | {".preflight.toml": text, "web/a.yaml": config_map()})
    assert {one["environment"]: one["status"] for one in report["applications"]} == {"a": "ok", "b": "unchecked"}


def test_a_command_wins_over_the_config_and_its_kept_answer(tmp_path):
    files = config("directory") | with_plugin() | {"web/a.yaml": config_map()}
    assert verdicts(check(tmp_path, files)) == {"demo": "ok"}
    assert verdicts(check(tmp_path, {}, "--plugin", "own=false")) == {"demo": "fails"}
    assert verdicts(check(tmp_path, {}, "--plugin", "*=false")) == {"demo": "ok"}


@pytest.mark.real
def test_a_kustomization_gets_helm_and_a_change_to_its_base_is_seen(tmp_path, helm_on_path):
    text = "resources: [../base]\nhelmGlobals: {chartHome: ..}\nhelmCharts: [{name: chart}]\n"
    base = {"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": config_map("a")}
    files = config("kustomize") | with_plugin() | chart() | base | {"web/kustomization.yaml": text}
    GitRepository(tmp_path).commit(files)
    assert names(tmp_path, {}) == ["a", "chart"]
    report = check(tmp_path, {"base/a.yaml": None}, "--since", "HEAD")
    assert serious(report) == ["render-fails base/kustomization.yaml:1"]


@pytest.mark.real
def test_auto_goes_by_the_files_of_a_plugin_with_no_name(tmp_path, helm_on_path):
    files = config("auto", "*") | chart() | {"web/a.yaml": config_map("a"), "web/b.yaml": config_map("b")}
    assert names(tmp_path, files | with_plugin("")) == ["a", "b"]
    assert names(tmp_path, {"web/kustomization.yaml": "resources: [b.yaml]"}) == ["b"]
    assert names(tmp_path, with_plugin("", "chart")) == ["chart"]


@pytest.mark.real
@pytest.mark.parametrize(
    "arguments",
    [
        "-f a.yaml --values=../b.yaml",
        "--values ../b.yaml,a.yaml\n--include-crds",
        r"--set n=1,list={x,y},text=a\,b --set-string s=1 -f a.yaml",
        "--set name=$ARGOCD_APP_NAME,price=$$5 --set quoted='q'",
    ],
)
def test_helm_args_give_what_the_shell_and_helm_make_of_them(tmp_path, helm_on_path, arguments):
    files = chart(values="from: chart\n", files={"a.yaml": "from: a\n"}) | {"b.yaml": "from: b\nb: 1\n"}
    plugin = with_plugin(path="chart", env=env(HELM_ARGS=arguments, AVP_TYPE="vault"))
    [ours] = objects(tmp_path, files | config("helm") | plugin)
    variables = {"A": arguments.replace("$ARGOCD_APP_NAME", "demo").replace("$$", "$")}
    command = f"{program('helm')} template demo $A ."
    real = subprocess.run(command, shell=True, cwd=tmp_path / "chart", env=variables, capture_output=True, check=True)
    assert json.loads(ours["data"]["values"]) == json.loads(YAML(typ="safe").load(real.stdout)["data"]["values"])


@pytest.mark.real
def test_findings_on_helm_settings_are_on_the_variables_lines(tmp_path, helm_on_path):
    files = config("helm") | chart(config_map(data="k: {{ upper .Values.size }}"), "size: s\n")
    source = "path: chart\nplugin:\n  name: own\n  env:\n    - name: {}\n      value: {}"
    report = check(tmp_path, files | {"app.yaml": application(source.format("HELM_VALUES", "|\n        size: 3"))})
    assert serious(report) == ["render-fails app.yaml:18"]
    report = check(tmp_path, {"app.yaml": application(source.format("HELM_ARGS", "-f gone.yaml"))})
    assert serious(report) == ["value-file-missing app.yaml:17"]


@pytest.mark.parametrize(
    ("plugin", "named"),
    [
        ({"env": env(STAGE="live")}, "the variable STAGE"),
        ({"env": env(HELM_ARGS="--post-renderer ./x")}, "this --post-renderer in HELM_ARGS"),
        ({"env": env(HELM_ARGS="-f /etc/values.yaml")}, "this -f in HELM_ARGS"),
        ({"parameters": [{"name": "files", "array": ["a.yaml"]}]}, "the parameter files"),
    ],
)
def test_helm_is_not_run_with_values_that_may_be_wrong(tmp_path, plugin, named):
    [result] = check(tmp_path, config("helm") | chart() | with_plugin(path="chart", **plugin))["applications"]
    assert (result["gap"], named in result["reason"]) == ("plugin", True)


@pytest.mark.real
def test_a_child_with_a_placeholder_is_not_blamed_for_it(tmp_path, helm_on_path):
    children = {
        "web/where.yaml": application(name="where", path="<path:kv/a#folder>"),
        "web/what.yaml": application(name="what", path="chart", helm={"values": "size: <path:kv/a#size>"}),
        "web/wrong.yaml": application(name="wrong", path="chart", helm={"values": "size: big"}),
    }
    schema = {"values.schema.json": '{"properties": {"size": {"type": "integer"}}}'}
    report = check(tmp_path, config("directory") | with_plugin() | children | chart(files=schema))
    assert verdicts(report) == {"demo": "ok", "where": "placeholder", "what": "placeholder", "wrong": "fails"}
