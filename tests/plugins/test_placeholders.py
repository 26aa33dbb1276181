"""The real API server judges all of an object but its placeholders. A line that ends in ` #<` is to get a finding."""

import base64

import pytest

from tests.builders import application, application_set, argo, config_map, manifest, write_marked
from tests.plugins.checking import check, serious, verdicts, with_plugin
from tests.servers.content import GitRepository

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("one_api_server")]

VAULT = with_plugin() | {".preflight.toml": 'plugins.own = "directory"'}
BLANK = "<path:kv/data/shop#key>"
ENCODED = base64.b64encode(BLANK.encode()).decode()


def deployment(*spec, container="", app=BLANK):
    pod = f"  template:\n    metadata: {{labels: {{app: {app!r}}}}}\n    spec:\n      containers:"
    lines = [f"  selector: {{matchLabels: {{app: {app!r}}}}}", *(f"  {line}" for line in spec), pod]
    own = "".join(f"\n          {line}" for line in container.splitlines())
    return manifest(
        "Deployment", "web", "spec:", *lines, f"        - name: web\n          image: {BLANK}{own}", api="apps/v1"
    )


OBJECTS = {
    "base64": manifest("Secret", "a", f"data:\n  a: {BLANK}\n  b: <name | base64encode>\n  c: x-${{KEY}}"),
    "json": manifest("Secret", "a", "type: kubernetes.io/dockerconfigjson", f"data: {{.dockerconfigjson: {ENCODED}}}"),
    "names": manifest(
        "ConfigMap", BLANK, metadata=f"namespace: {BLANK}\nannotations: {{argocd.argoproj.io/sync-wave: <w>}}"
    ),
    "types": deployment("replicas: <n>", "paused: <p>", "strategy: <s>", container="ports: [{containerPort: <port>}]"),
    "beside a limit": deployment(container="resources: {requests: {memory: 2Gi}, limits: {memory: <most>}}"),
    "beside a choice": manifest("Service", "a", "spec: {type: <type>, ports: [{port: 80, nodePort: 30080}]}"),
    "an address": manifest("Service", "a", "spec: {externalIPs: [<ip>], ports: [{port: <port>}]}"),
    "wrong base64 too": manifest("Secret", "a", f"data:\n  a: {BLANK}\n  b: not base64! #<"),
    "wrong quantity too": deployment("replicas: <n>", container="resources: {limits: {memory: 128MB}} #<"),
    "invalid too": deployment("replicas: <n>", container="imagePullPolicy: Sometimes #<"),
    "a misspelt key": deployment("replica: <n> #<"),
}


@pytest.mark.parametrize("options", ["[]", "[ServerSideApply=true]"])
@pytest.mark.parametrize("text", OBJECTS.values(), ids=OBJECTS)
def test_only_the_rest_of_an_object_is_judged(tmp_path, text, options):
    policy = f"syncPolicy: {{syncOptions: {options}}}"
    app = application(path="web", plugin={"name": "own"}, to="default", spec=policy)
    marked = write_marked(tmp_path, VAULT | {"app.yaml": app, "web/object.yaml": text})
    report = check(tmp_path, {})
    assert {f"{one['path']}:{one['line']}" for one in report["findings"]} == marked, report["findings"]
    assert marked or report["applications"][0]["sync"] == "ok"


def test_an_immutable_field_is_judged_beside_a_placeholder(tmp_path):
    GitRepository(tmp_path).commit(VAULT | {"web/a.yaml": deployment("replicas: <n>", app="old")})
    report = check(tmp_path, {"web/a.yaml": deployment("replicas: <n>", app="new")}, "--since", "HEAD")
    assert serious(report) == ["field-immutable web/a.yaml:6"]
    assert serious(check(tmp_path, {"web/a.yaml": deployment("replicas: <m>", app="old")}, "--since", "HEAD")) == []


@pytest.mark.parametrize(
    ("files", "flags", "severities"),
    [
        ({"app.yaml": application(path="web", directory={"recurse": True})}, (), ["error"]),
        ({"app.yaml": application(path="web")}, (), ["warning"]),
        ({"app.yaml": application(path="web"), ".preflight.toml": 'plugins."*" = "auto"'}, (), []),
        (with_plugin(), ("--plugin", "own=cat *"), ["error"]),
        (VAULT, ("--plugin", "own=cat *"), []),
    ],
    ids=["no plugin can have it", "one may find it", "one does", "a command's output", "a command that stands in"],
)
def test_a_placeholder_is_judged_where_nothing_fills_it_in(tmp_path, files, flags, severities):
    report = check(tmp_path, files | {"web/a.yaml": manifest("Secret", "a", f"data:\n  a: {BLANK}")}, *flags)
    assert [one["severity"] for one in report["findings"] if one["rule"] == "object-refused"] == severities


def test_a_project_or_cluster_with_a_placeholder_refuses_and_generates_nothing(tmp_path):
    fields = f"stringData: {{name: {BLANK}, server: 'https://{BLANK}:6443'}}"
    files = {
        "web/cluster.yaml": manifest(
            "Secret", "c", fields, metadata="labels: {argocd.argoproj.io/secret-type: cluster}"
        ),
        "web/project.yaml": argo("AppProject", "team", "sourceRepos: ['*']", f"destinations: [{{server: '{BLANK}'}}]"),
        "shop.yaml": application(name="shop", path="shop", project="team", cluster="server: https://10.0.0.1:6443"),
        "set.yaml": application_set("each", {"clusters": {}}, "each-{{name}}", path="each"),
        "shop/a.yaml": config_map("a"),
        "each/b.yaml": config_map("b"),
    }
    report = check(tmp_path, VAULT | files)
    assert serious(report) == []
    assert verdicts(report)["shop"] == "ok"
    assert "parameters" in verdicts(report).values()
