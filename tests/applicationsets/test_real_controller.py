"""The real ApplicationSet controller and preflight must generate the same Applications, field for field."""

import json
import os
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from preflight.argocd.api.schema import admit
from preflight.argocd.releases import DEFAULT, VERIFIED
from tests.applicationsets.examples import CLUSTERS, FILES, PANICS, PLUGIN_ANSWER, examples
from tests.applicationsets.support import expanded, node_of
from tests.builders import REPO_URL, write
from tests.cluster.controller import ARGO, CORE, controller, reconcile
from tests.harness.processes import wait_for
from tests.harness.tools import program

pytestmark = pytest.mark.real

VERSIONS = VERIFIED if os.environ.get("PREFLIGHT_ALL_RELEASES") else (VERIFIED[0], DEFAULT)
EXAMPLES = {example["metadata"]["name"]: example for example in examples()}
# The controller names one of several clashing keys, at random.
OTHER_WORDS = {"plain-matrix-clash"}
SECRETS = tuple(map(node_of, CLUSTERS))
FILE_EXAMPLES = [name for name in EXAMPLES if "-files" in name]


class Plugin(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"output": {"parameters": PLUGIN_ANSWER}}).encode())


@contextmanager
def plugin_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Plugin) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("repository"), FILES)


@pytest.fixture(scope="module")
def real(repo_server, folder):
    @cache
    def outcomes(version, new_globbing):
        server = repo_server(version)
        url = server.commit(folder)
        sets = [EXAMPLES[name] for name in (FILE_EXAMPLES if new_globbing else EXAMPLES)]
        with controller(server, f"--enable-new-git-file-globbing={new_globbing}") as api, plugin_server() as plugin:
            for secret in CLUSTERS:
                api.create(f"{CORE}/secrets", secret)
            data = {"baseUrl": plugin, "token": "$server.secretkey"}
            api.create(f"{CORE}/configmaps", {"metadata": {"name": "plugin"}, "data": data})
            found = reconcile(api, json.loads(json.dumps(sets).replace(REPO_URL, url)))
        return json.loads(json.dumps(found).replace(url, REPO_URL))

    return outcomes


def essence(value, name=""):
    """Without what the API server adds, and the empty fields that Go's structs add or drop."""
    if name == "metadata":
        value = {field: value.get(field) for field in ("name", "namespace", "labels", "annotations", "finalizers")}
    if isinstance(value, list):
        return [essence(item) for item in value]
    if not isinstance(value, dict) or name in ("valuesObject", "annotations"):
        return value
    fields = {field: essence(item, field) for field, item in value.items() if field != "status"}
    return {field: item for field, item in fields.items() if item}


def compare(name, outcome, folder, version, helm=None, **settings):
    error, applications = outcome
    samples = {"plugin": PLUGIN_ANSWER}
    helm = program("helm", helm)
    ours = expanded(
        EXAMPLES[name], folder, helm, version, cluster_secrets=SECRETS, generator_samples=samples, **settings
    )
    assert ours.gap is None
    release = ours.environment.release
    accepted = [app.node for app in ours.applications if not any(p.refused for p in admit(app.node, release))]
    fails = ours.failure or ours.observations.duplicates or len(accepted) < len(ours.applications)
    assert bool(fails) == bool(error), (ours.failure, error)
    if ours.observations.duplicates:
        assert "duplicate name" in error
        return  # From 3.2 on, the controller creates neither; preflight goes on to check the first.
    by_name = {item["metadata"]["name"]: essence(item) for item in applications}
    assert {node.string_at("metadata", "name"): essence(node.plain()) for node in accepted} == by_name
    if ours.failure and version == DEFAULT and name not in OTHER_WORDS:
        assert ours.failure.error.rpartition(": ")[2] in error


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("version", VERSIONS)
def test_same_applications(real, folder, version, name):
    compare(name, real(version, False)[name], folder, version)


def test_what_makes_the_controller_panic_is_an_error(repo_server):
    """A panic leaves no condition, only a line in the log."""
    server = repo_server()
    with controller(server) as api:
        for application_set in PANICS:
            api.create(f"{ARGO}/applicationsets", application_set)
            log, name = api.scratch / "argocd.log", application_set["metadata"]["name"]
            ours = expanded(application_set, cluster_secrets=SECRETS).failure.error.removeprefix("panic: ")
            wait_for(lambda: ours in log.read_text(), f"the panic of {name}")  # noqa: B023
        assert api.request("GET", f"{ARGO}/applications").json()["items"] == []


@pytest.mark.parametrize("name", FILE_EXAMPLES)
def test_same_with_new_globbing(real, folder, name):
    compare(name, real(DEFAULT, True)[name], folder, DEFAULT, new_git_file_globbing=True)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name.startswith(("default-", "go-clusters"))])
@pytest.mark.parametrize("helm", ["3.14.4", "4.2.0"])
def test_same_with_other_helms(real, folder, helm, name):
    if helm == "3.14.4" and "sha512sum" in json.dumps(EXAMPLES[name]):
        assert "later Helm" in expanded(EXAMPLES[name], folder, program("helm", helm)).gap.message
    else:
        compare(name, real(DEFAULT, False)[name], folder, DEFAULT, helm)
