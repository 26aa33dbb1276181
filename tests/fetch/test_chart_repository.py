import json
import subprocess
import time
from types import SimpleNamespace

import pytest

from preflight.fetch.charts.chart import fetch_chart, open_publisher
from preflight.fetch.charts.credentials import Login
from preflight.fetch.charts.index import ChartIndex
from preflight.fetch.network import Network
from preflight.fetch.targets import open_remote
from preflight.fetch.versions import newest_first
from preflight.model.errors import GapReason, PreflightError, Refused, Unchecked
from tests.harness.tools import program
from tests.servers.content import index, package
from tests.servers.web import Reply, WebServer

pytestmark = pytest.mark.real


@pytest.fixture
def url(web):
    for version in ("1.2.0", "1.2.5", "1.10.0", "2.0.0-rc.1"):
        package(web.folder / "charts", "web", version, f"release: {version}\n")
    package(web.folder / "charts", "db", "v3.0.0")
    index(web.folder / "charts")
    return f"{web.url}/charts"


def fetch(url, version="1.2.0", network=None, name="web", found=False):
    return fetch_chart(url, name, version, network or Network(), found_in_repository=found)


def test_versions_and_ranges(url, web):
    network = Network()
    expected = {"1.2.0": "1.2.0", "v1.2.0": "1.2.0", "1.2": "1.2.5", "~1.2.0": "1.2.5", "*": "1.10.0", "": "1.10.0"}
    expected[">=1.0.0-0"] = "2.0.0-rc.1"
    for wanted, version in expected.items():
        chart = fetch(url, wanted, network)
        assert (chart.version, (chart.folder / "values.yaml").read_text()) == (version, f"release: {version}\n")
    assert fetch(url, "3.0.0", network, "db").version == "v3.0.0"
    assert newest_first(open_publisher(url, network, found_in_repository=False).versions("web")) == [
        "2.0.0-rc.1",
        "1.10.0",
        "1.2.5",
        "1.2.0",
    ]
    assert len(web.paths) == len(set(web.paths))


def test_refusals(url, web):
    (web.folder / "charts/web-1.2.5.tgz").unlink()
    for place, name, version in [(url, "gone", "1.2.0"), (url, "web", "9.9.9"), (url, "web", "^9"),
                                 (url, "web", "HEAD"), (url, "web", "1.2.5"), (web.url, "web", "1.2.0")]:  # fmt: skip
        with pytest.raises(Refused):
            fetch(place, version, name=name)


def test_a_second_run_only_revalidates_and_offline_asks_nothing(url, web):
    first = fetch(url)
    web.log.clear()
    assert fetch(url) == first == fetch(url, network=Network(offline=True))
    for version in ("1.2.5", "9.9.9"):
        with pytest.raises(Unchecked, match="--offline"):
            fetch(url, version, Network(offline=True))
    assert [(request.path, status) for request, status in web.log] == [("/charts/index.yaml", 304)]


def test_a_wrong_digest_is_not_kept(url, web):
    archive = web.folder / "charts/web-1.2.0.tgz"
    good = archive.read_bytes()
    archive.write_bytes(good[:-5])
    with pytest.raises(Unchecked, match="digest"):
        fetch(url)
    archive.write_bytes(good)
    assert fetch(url).version == "1.2.0"


def test_retry_after_is_honoured(url, web):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        return Reply(429, headers={"Retry-After": "1"}) if len(times) == 1 else None

    web.intercept = busy_once
    fetch(url)
    assert times[1] - times[0] >= 1


def test_a_rate_limit_that_names_no_wait_is_waited_out(url, web, monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append))
    web.intercept = lambda request: Reply(429) if len(waits) < 3 else None
    fetch(url)
    assert waits == [2, 4, 8]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(503, headers={"Retry-After": "3600"}), "3600 seconds"),
        (Reply(500), "answered 500"),
        (Reply(403), "helm repo add"),
        (Reply(302, headers={"Location": "index.yaml"}), "too many redirects"),
        (Reply(200, b"entries:", {"Content-Length": "100"}), "cannot fetch"),
    ],
)
def test_a_server_in_trouble_is_unchecked(web, reply, message):
    web.intercept = lambda request: reply
    with pytest.raises(Unchecked, match=message):
        fetch(web.url)


def test_a_server_that_stalls(web):
    web.intercept = web.stall
    with pytest.raises(Unchecked, match=r"no answer in 0\.2 seconds"):
        fetch(web.url, network=Network(seconds=0.2))


@pytest.mark.parametrize("way", ["index", "redirect"])
def test_another_host_obeys_the_rule_and_gets_no_credentials(url, web, other, home, way):
    other.folder = web.folder
    if way == "index":
        index(web.folder / "charts", "--url", f"{other.url}/charts")
    else:
        moved = Reply(302, headers={"Location": f"{other.url}/charts/web-1.2.0.tgz"})
        web.intercept = lambda request: moved if request.path.endswith(".tgz") else None
    entry = {"name": "own", "url": f"{url}/", "username": "bot", "password": "hunter2"}
    (home / "helm/repositories.yaml").write_text(json.dumps({"repositories": [entry]}))
    with pytest.raises(Unchecked, match=f"--allow-host {other.host}"):
        fetch(url)
    assert not other.log
    fetch(url, network=Network(allowed_hosts=[web.host, other.host]), found=True)
    assert {request.headers.get("Authorization") for request, _ in web.log} == {Login("bot", "hunter2").header}
    assert [request.headers.get("Authorization") for request, _ in other.log] == [None]


def test_https_is_verified(url, web, home):
    with WebServer(web.folder, tls=True) as secure:
        with pytest.raises(Unchecked, match="certificate"):
            fetch(f"{secure.url}/charts", found=True)
        entry = {"url": f"{secure.url}/charts", "caFile": str(secure.certificate)}
        (home / "helm/repositories.yaml").write_text(json.dumps({"repositories": [entry]}))
        assert fetch(f"{secure.url}/charts", found=True).version == "1.2.0"


def test_charts_as_targets(url, web):
    archive = web.folder / "charts/web-1.2.5.tgz"
    for target in (f"{url}/web@1.2.5", f"{url}/web@~1.2", f"{url}/{archive.name}", str(archive), archive.as_uri()):
        assert (open_remote(target, Network()) / "values.yaml").read_text() == "release: 1.2.5\n"
    with pytest.raises(PreflightError, match="chart 'gone' not found"):
        open_remote(f"{url}/gone@1.0.0", Network())


USUAL = (
    "apiVersion: v1\nentries:\n  a:\n  - urls: &u\n    - a.tgz\n    version: 1.10\n  b:\n  - version: 2\n    urls: *u\n"
)
AS_DATA = {"entries": {"a": [{"version": "1.10", "urls": ["a.tgz"]}], "b": [{"version": "2", "urls": ["a.tgz"]}]}}


@pytest.mark.parametrize(
    "text",
    [
        USUAL,
        "\ufeff" + USUAL.replace("\n", "\r\n").rstrip(),
        USUAL.replace("\n  ", "\n    ") + "generated: now\n",
        USUAL.replace("  b:", "# é\n\n  'b':"),
        json.dumps(AS_DATA),
    ],
)
def test_layouts_of_an_index(tmp_path, text):
    (tmp_path / "index").write_bytes(text.encode())
    read = ChartIndex(tmp_path / "index", "index.yaml")
    assert {name: read.releases(name) for name in read.names()} == {
        "a": [("1.10", "a.tgz", None)],
        "b": [("2", "a.tgz", None)],
    }


@pytest.mark.parametrize("data", [b"", b"<html>", b"\xff\x00", b"{", b"[" * 100_000, b"entries: 3"])
def test_what_is_no_index(tmp_path, data):
    (tmp_path / "index").write_bytes(data)
    with pytest.raises(Refused, match="not the index"):
        ChartIndex(tmp_path / "index", "index.yaml").names()


@pytest.mark.parametrize("end", ["", "/", "/index.yaml", "/@1.2.0"])
def test_a_whole_repository_as_a_target_asks_for_a_chart(url, other, end):
    package(other.folder, "db", "1.2.0")
    index(other.folder)
    for repository in (url, other.url):
        with pytest.raises(PreflightError) as raised:
            open_remote(repository + end, Network())
        advice = f"add /NAME for one of its charts, as in {repository}/db"
        assert str(raised.value) == f"{repository} is a chart repository: {advice}"


def helm_pulls(url, tmp_path):
    command = [program("helm"), "pull", "web", "--repo", url, "--version", "1.2.0"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_signed_query_goes_to_relative_archives_too(url, web, tmp_path):
    web.intercept = lambda request: None if request.path.endswith("?sig=hunter2") else Reply(404)
    assert helm_pulls(f"{url}?sig=hunter2", tmp_path)
    assert fetch(f"{url}?sig=hunter2").version == "1.2.0"


def test_archives_are_asked_for_as_helm_asks(url, web, tmp_path):
    assert helm_pulls(url, tmp_path) and fetch(url)
    helms, ours = (request.headers["Accept"] for request, _ in web.log if request.path.endswith(".tgz"))
    assert ours == helms


@pytest.mark.parametrize("guarded", ["index.yaml", ".tgz"])
def test_a_redirect_to_a_sign_in_page_is_a_missing_login(guarded, url, web):
    (web.folder / "sign-in").write_text("\n<!DOCTYPE html><title>Sign in</title>")
    moved = Reply(302, headers={"Location": "/sign-in?state=hunter2"})
    web.intercept = lambda request: moved if request.path.endswith(guarded) else None
    with pytest.raises(Unchecked, match=f"web page {web.url}/sign-in, so it may want a login") as caught:
        fetch(url)
    assert caught.value.reason is GapReason.CREDENTIALS


@pytest.mark.parametrize("variable", ["SSL_CERT_DIR", "SSL_CERT_FILE"])
def test_the_systems_authorities_are_trusted_as_by_helm(variable, url, web, tmp_path, monkeypatch):
    with WebServer(web.folder, tls=True) as secure:
        assert not helm_pulls(f"{secure.url}/charts", tmp_path)
        with pytest.raises(Unchecked, match="certificate"):
            fetch(f"{secure.url}/charts")
        monkeypatch.setenv(variable, str(secure.certificate.parent if variable.endswith("DIR") else secure.certificate))
        assert helm_pulls(f"{secure.url}/charts", tmp_path)
        assert fetch(f"{secure.url}/charts").version == "1.2.0"
