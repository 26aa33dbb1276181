"""One small repository for each cause of a failure, and what preflight says of it.

After a change that is meant: PREFLIGHT_RECORD=1 scripts/test tests/golden
"""

import json
import os
from pathlib import Path

import pytest

from preflight import api
from preflight.analysis.causes import ADVICE
from preflight.argocd.failures import Cause, Stage
from preflight.argocd.plugins import RendersAs
from preflight.fetch.network import Network
from tests.builders import REPO_URL, Link, application, application_set, chart, config_map, write
from tests.render.walking import walk
from tests.servers.content import GitRepository

RECORDED = Path(__file__).with_name("causes.json")
PLAIN = {"d/map.yaml": config_map("a")}
REF = {"ref": "values"}
PUBLISHED = {"repoURL": "https://c.example.com", "chart": "c", "targetRevision": "1"}


def plain(*sources, **source):
    return PLAIN | {"app.yaml": application(*sources, name="demo", **source)}


def edited(old, new):
    return PLAIN | {"app.yaml": application(name="demo", path="d").replace(old, new)}


def helm(template=None, files=None, extra="", **options):
    own = chart(values="size: 1\n", more=extra) | ({"chart/templates/object.yaml": template} if template else {})
    return (
        own | (files or {}) | {"app.yaml": application(name="demo", path="chart", helm=options or {"releaseName": "a"})}
    )


def with_ref(entry, *others):
    return chart() | plain({"path": "chart", "helm": {"valueFiles": [entry]}}, *others)


def built(text, name="kustomization.yaml", **options):
    return plain(path="d", kustomize=options) | {f"d/{name}": text}


HYDRATOR = {"drySource": {"repoURL": REPO_URL, "targetRevision": "HEAD", "path": "d"}}
HYDRATOR["syncSource"] = {"targetBranch": "", "path": "out"}
LOCAL = 'dependencies: [{name: lib, version: 1.0.0, repository: "file://../lib"}]\n'
REPOSITORIES = {
    Cause.NOT_YAML: edited("spec:", " spec:"),
    Cause.FIELD_REFUSED: plain(path="d", project="1"),
    Cause.DESTINATION_TWICE: edited("server:", "name: a\n    server:"),
    Cause.DESTINATION_MISSING: plain(path="d", cluster=""),
    Cause.SOURCE_INCOMPLETE: plain(path=""),
    Cause.CHART_VERSION_MISSING: plain(chart="web", targetRevision=""),
    Cause.BRANCH_MISSING: plain(path="d", spec={"sourceHydrator": HYDRATOR}),
    Cause.REF_NAME: plain({"path": "d"}, {"ref": "$values"}),
    Cause.REF_REPEATED: plain(REF, REF),
    Cause.GENERATOR: {
        "set.yaml": application_set("s", {"git": {"repoURL": REPO_URL, "revision": "HEAD"}}, "a", path="d")
    },
    Cause.REVISION_MISSING: plain(path="d", repoURL="SERVER/other.git", targetRevision="gone"),
    Cause.OCI_URL: plain(repoURL="oci://registry.example.com/charts", chart="web", targetRevision="1.0.0"),
    Cause.CHART_IN_GIT: plain(chart="web", targetRevision="1.0.0"),
    Cause.CHART_VERSION_IS_BRANCH: plain(repoURL="https://charts.example.com", chart="web", targetRevision="HEAD"),
    Cause.LINK_OUTSIDE: plain(path="d") | {"link": Link("/etc")},
    Cause.PATH_ABSOLUTE: plain(path="/d"),
    Cause.PATH_OUTSIDE: plain(path="../d"),
    Cause.PATH_IS_FILE: plain(path="d/map.yaml"),
    Cause.PATH_MISSING: plain(path="gone"),
    Cause.TWO_TOOLS: plain(path="d", helm={"releaseName": "a"}, directory={"recurse": True}),
    Cause.OVERRIDE_FILE: plain(path="d") | {"d/.argocd-source.yaml": "helm: 1\n"},
    Cause.REF_REVISIONS: with_ref("$values/v.yaml", REF | {"targetRevision": "v1"}),
    Cause.REF_TO_CHART: with_ref("$values/v.yaml", REF | PUBLISHED),
    Cause.GLOB_CRASH: plain(path="d", directory={"include": "*.yaml{}"}),
    Cause.TOO_LARGE: plain(path="d") | {"d/large.yaml": "#" * 10_000_001},
    Cause.JSONNET_LIBRARY: plain(path="d", directory={"jsonnet": {"libs": ["../lib"]}}) | {"d/a.jsonnet": "[]"},
    Cause.CHART_YAML_MISSING: plain(path="d", helm={"releaseName": "a"}),
    Cause.HELM_VERSION: helm(version="v2"),
    Cause.KUBE_VERSION: helm(kubeVersion="newest"),
    Cause.LOCK_STALE: helm(files={"chart/Chart.lock": "dependencies: []\ndigest: sha256:0\n"}, extra=LOCAL),
    Cause.DEPENDENCY: helm(extra=LOCAL),
    Cause.DEPENDENCY_IGNORED: helm(files={"chart/.helmignore": "charts/\n"}, extra=LOCAL),
    Cause.REPLICA_COUNT: built("resources: [map.yaml]", replicas=[{"name": "a", "count": "many"}]),
    Cause.PATCHES_NEED_KUSTOMIZATION: built("resources: [map.yaml]", "kustomization.yml", patches=[{"patch": "[]"}]),
    Cause.RESOURCE_OUTSIDE: built("resources: [../../x]", namePrefix="a"),
    Cause.REMOTE_MISSING: built("resources: [SERVER/gone.yaml]", namePrefix="a"),
    Cause.REF_UNKNOWN: with_ref("$other/v.yaml", REF),
    Cause.VALUE_FILE_MISSING: helm(valueFiles=["gone.yaml"]),
    Cause.VALUE_FILE_OUTSIDE: helm(valueFiles=["../../v.yaml"]),
    Cause.VALUE_FILE_SCHEME: helm(valueFiles=["s3://bucket/v.yaml"]),
    Cause.VALUE_FILE_IS_FOLDER: helm(valueFiles=["templates"]),
    Cause.VALUE_FILE_QUOTE: helm(valueFiles=['a"b.yaml']),
    Cause.VALUE_FILE_GLOB: helm(valueFiles=["*[.yaml"]),
    Cause.MANIFEST: plain(path="d") | {"d/package.json": "{}x"},
    Cause.RELEASE_NAME: helm(releaseName="Web"),
    Cause.PARAMETER_SYNTAX: helm(parameters=[{"name": "a[b]", "value": "c"}]),
    Cause.VALUES_SYNTAX: helm(values="a: [\n"),
    Cause.OWN_VALUE_FILE_SYNTAX: helm(files={"chart/own.yaml": "a: [\n"}, valueFiles=["own.yaml"]),
    Cause.VALUES_SCHEMA: helm(files={"chart/values.schema.json": '{"properties": {"size": {"type": "string"}}}'}),
    Cause.SCHEMA_SYNTAX: helm(files={"chart/values.schema.json": '{\n  "type": "object",\n}\n'}),
    Cause.SCHEMA_INVALID: helm(files={"chart/values.schema.json": '{\n  "type": "objekt"\n}\n'}),
    Cause.CHART_METADATA: helm(files={"chart/Chart.yaml": "apiVersion: v2\nname: chart\n"}),
    Cause.CHART_KUBE_VERSION: helm(extra='kubeVersion: "<1.0.0"\n'),
    Cause.CHART_LINK: helm(files={"chart/link": Link("gone")}),
    Cause.LIBRARY_CHART: helm(extra="type: library\n"),
    Cause.CHART_REFUSES: helm('{{ fail "no" }}'),
    Cause.TEMPLATE_SYNTAX: helm("{{ if }}"),
    Cause.TEMPLATE_UNDEFINED: helm('{{ include "gone" . }}'),
    Cause.ARGUMENT_COUNT: helm("{{ upper }}"),
    Cause.VALUE_UNSET: helm("{{ .Values.no.such }}"),
    Cause.VALUE_NOT_A_STRING: helm("{{ upper .Values.size }}"),
    Cause.TEMPLATE_FAILS: helm("{{ div 1 0 }}"),
    Cause.PRINTS_INVALID_YAML: helm("a: b\n  c: d\n"),
    Cause.CHART_IGNORED: helm(files={"chart/.helmignore": "!README.md\n"}),
    Cause.IGNORE_SYNTAX: helm(files={"chart/.helmignore": "**/x\n"}),
    Cause.HELM_FAILS: helm(files={"chart/.helmignore": "[\n"}),
    Cause.JSONNET_FAILS: plain(path="d") | {"d/a.jsonnet": "error 'no'"},
    Cause.PLUGIN_INPUT: plain(path="d", plugin={"name": "vault"}) | {"d/values.yaml": "a: b\n"},
    Cause.PLUGIN_FAILS: plain(path="d", plugin={"name": "own"}),
    Cause.METADATA_TYPE: plain(path="d")
    | {"d/map.yaml": config_map("a").replace("name: a", "name: a\n  annotations: 1")},
    Cause.KIND_MISSING: helm("a: b\n"),
    Cause.LIST_ITEM: plain(path="d") | {"d/map.yaml": "apiVersion: v1\nkind: List\nitems: [1]\n"},
    Cause.UNDECODABLE: plain(path="d") | {"d/a.jsonnet": "1"},
}
COMMANDS, RENDER_AS = {"own": "false"}, {"vault": RendersAs.DIRECTORY}
RELEASES = {Cause.OCI_URL: "2.12.3", Cause.PATCHES_NEED_KUSTOMIZATION: "2.12.3"}


def needs_a_program(cause):
    has_jsonnet = any(path.endswith(".jsonnet") for path in REPOSITORIES[cause])
    return not has_jsonnet and (cause.stage is Stage.TOOL or cause in (Cause.KIND_MISSING, Cause.KUBE_VERSION))


@pytest.mark.parametrize(
    "cause", [pytest.param(one, id=one.name, marks=[pytest.mark.real] * needs_a_program(one)) for one in REPOSITORIES]
)
def test_what_is_said_of_a_cause(cause, tmp_path, request):
    folder, files, options = tmp_path / "repository", REPOSITORIES[cause], {"offline": True}
    if needs_a_program(cause):
        request.getfixturevalue("helm_on_path")
    if "SERVER" in repr(files)[:10_000]:
        web = request.getfixturevalue("web")
        GitRepository(web.folder / "other.git").commit(PLAIN)
        files, options = (
            {path: text.replace("SERVER", web.url) for path, text in files.items()},
            {"allowed_hosts": [web.host]},
        )
    write(folder, files | {".preflight.toml": 'plugins.vault = "directory"'})
    if cause is Cause.REF_REVISIONS:
        (repository := GitRepository(folder)).commit({})
        repository.git("tag", "v1")
        repository.commit({})
    release = RELEASES.get(cause, "3.4.3")
    snapshot = walk(folder, release, network=Network(**options), commands=COMMANDS, plugins=RENDER_AS).run()
    assert [one.failure.cause for one in (*snapshot.applications.values(), *snapshot.sets.values())] == [cause]

    result = api.check(folder, argocd=release, repo_urls=REPO_URL, stage="render", plugins=COMMANDS, **options)
    [error] = [finding for finding in result.findings if finding.severity == "error"]
    said = {"rule": error.rule, "at": f"{error.path}:{error.line}", "message": error.message, "fix": error.fix}
    recorded = json.loads(RECORDED.read_text())
    if os.environ.get("PREFLIGHT_RECORD"):
        recorded[cause.name] = said
        RECORDED.write_text(json.dumps(recorded, indent=1, sort_keys=True) + "\n")
    assert said == recorded[cause.name]


def test_every_cause_has_advice():
    assert set(ADVICE) == set(Cause)
