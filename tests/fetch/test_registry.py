import json
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from preflight.fetch.charts.chart import fetch_chart, open_publisher
from preflight.fetch.charts.credentials import Login
from preflight.fetch.network import Network
from preflight.fetch.targets import open_remote
from preflight.fetch.versions import newest_first
from preflight.model.errors import Refused, Unchecked
from tests.harness.tools import program
from tests.servers.content import package
from tests.servers.registry import push, registry
from tests.servers.web import Reply

pytestmark = pytest.mark.real
LOGIN = Login("bot", "hunter2")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    with registry(folder) as host:
        for version in ("1.0.0", "1.1.0+build.7", "2.0.0"):
            push(package(folder, "web", version, f"release: {version}\n"), f"oci://{host}/team")
        yield host


def fetch(host, version, network=None):
    network = network or Network(allowed_hosts=["127.0.0.1"])
    return fetch_chart(f"{host}/team", "web", version, network, found_in_repository=True)


def relay(host, request):
    answer = requests.get(f"http://{host}{request.path}", headers={"Accept": request.headers.get("Accept")}, timeout=30)
    digest = answer.headers.get("Docker-Content-Digest", "")
    return Reply(answer.status_code, answer.content, {"Docker-Content-Digest": digest})


def store_login(file, host, entry):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"auths": {host: entry}}))


def test_versions_and_ranges(host):
    for wanted, version in {"1.0.0": "1.0.0", "1.x": "1.1.0+build.7", "1.0": "1.0.0", "": "2.0.0"}.items():
        assert (fetch(host, wanted).folder / "values.yaml").read_text() == f"release: {version}\n"
    assert fetch(host, "1.x", Network(offline=True)).version == "1.1.0+build.7"
    listed = newest_first(open_publisher(f"oci://{host}/team", Network(), found_in_repository=False).versions("web"))
    assert listed == ["2.0.0", "1.1.0+build.7", "1.0.0"]


def test_a_date_among_the_tags_is_not_the_newest_version(host, tmp_path):
    for version in ("1.8.1", "20221116"):
        push(package(tmp_path, "dated", version), f"oci://{host}/team")
    assert "1.8.1" in (open_remote(f"oci://{host}/team/dated", Network()) / "Chart.yaml").read_text()


@pytest.mark.parametrize("version", ["9.9.9", "^9", "../x"])
def test_refusals(host, version):
    with pytest.raises(Refused):
        fetch(host, version)


def test_plain_http_needs_the_flag(host):
    with pytest.raises(Unchecked, match="cannot fetch https://"):
        fetch(host, "1.0.0", Network())


@pytest.mark.parametrize(("suffix", "version"), [("", "2.0.0"), (":1.0.0", "1.0.0"), ("@1.0.0", "1.0.0")])
def test_as_a_target(host, suffix, version):
    folder = open_remote(f"oci://{host}/team/web{suffix}", Network())
    assert (folder / "values.yaml").read_text() == f"release: {version}\n"


@pytest.mark.parametrize("file", [".docker/config.json", "helm/registry/config.json"])
def test_token_flow_with_blobs_on_another_host(host, web, other, home, file):
    def guard(request):
        if request.path.startswith("/token"):
            assert parse_qs(urlsplit(request.path).query) == {"service": ["s"], "scope": ["repository:team/web:pull"]}
            return Reply(200, b'{"token": "t"}') if request.headers.get("Authorization") == LOGIN.header else Reply(401)
        if request.headers.get("Authorization") != "Bearer t":
            return Reply(401, headers={"WWW-Authenticate": f'Bearer realm="{web.url}/token",service="s"'})
        moved = Reply(307, headers={"Location": other.url + request.path})
        return moved if "/blobs/" in request.path else relay(host, request)

    web.intercept, other.intercept = guard, lambda request: relay(host, request)
    store_login(home / file, other.host, {"auth": LOGIN.header.split()[1]})
    with pytest.raises(Unchecked, match="helm registry login"):
        fetch(web.host, "1.0.0")
    store_login(home / file, web.host, {"auth": LOGIN.header.split()[1]})
    assert fetch(web.host, "^1.0").version == "1.1.0+build.7"
    assert [request.headers.get("Authorization") for request, _ in other.log] == [None]


def test_basic_login_from_a_credential_helper(host, web, home, monkeypatch):
    challenge = Reply(401, headers={"WWW-Authenticate": 'Basic realm="r"'})
    web.intercept = lambda r: relay(host, r) if r.headers.get("Authorization") == LOGIN.header else challenge
    helper = home / "docker-credential-own"
    helper.write_text('#!/bin/sh\necho \'{"Username": "bot", "Secret": "hunter2"}\'\n')
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    monkeypatch.setenv("DOCKER_CONFIG", str(home))
    (home / "config.json").write_text(json.dumps({"credHelpers": {web.host: "own"}}))
    assert fetch(web.host, "1.0.0").version == "1.0.0"


def test_tags_come_in_pages(web):
    pages = {
        "/v2/web/tags/list": Reply(200, b'{"tags": ["1.0.0"]}', {"Link": '</v2/web/tags/list?last=1>; rel="next"'}),
        "/v2/web/tags/list?last=1": Reply(200, b'{"tags": ["2.0.0", "latest"]}'),
    }
    web.intercept = lambda request: pages[request.path]
    assert newest_first(open_publisher(web.host, Network(), found_in_repository=False).versions("web")) == [
        "2.0.0",
        "1.0.0",
    ]


@pytest.mark.parametrize("part", ["/manifests/", "/blobs/"])
def test_digests_are_verified(host, web, part):
    def corrupt(request):
        reply = relay(host, request)
        return reply._replace(body=reply.body + b" ") if part in request.path else reply

    web.intercept = corrupt
    with pytest.raises(Unchecked, match="digest"):
        fetch(web.host, "1.0.0")


def test_a_login_that_helm_has_put_in_a_credentials_store(host, web, home, monkeypatch):
    challenge = Reply(401, headers={"WWW-Authenticate": 'Basic realm="r"'})
    web.intercept = lambda r: relay(host, r) if r.headers.get("Authorization") == LOGIN.header else challenge
    helper = home / "docker-credential-own"
    helper.write_text('#!/bin/sh\nif [ "$1" = store ]; then cat >"$0.json"; else grep -F "$(cat)" "$0.json"; fi\n')
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    (home / "helm/registry").mkdir()
    (home / "helm/registry/config.json").write_text('{"credsStore": "own"}')
    with pytest.raises(Unchecked, match="helm registry login"):
        fetch(web.host, "1.0.0")
    login = ["registry", "login", web.host, "--plain-http", "--username", LOGIN.user, "--password-stdin"]
    subprocess.run([program("helm"), *login], input=LOGIN.password.encode(), check=True)
    assert web.host not in (home / "helm/registry/config.json").read_text()
    assert fetch(web.host, "1.0.0").version == "1.0.0"
