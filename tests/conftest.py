import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from preflight.argocd.releases import DEFAULT
from tests.harness.tools import program
from tests.servers.web import WebServer

# Beside a live channel, gRPC's fork handlers abort some of the children that are started with `preexec_fn`.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
# Every test starts with an empty cache, and must not fill it from conda-forge or use the developer's own programs.
os.environ["PREFLIGHT_CONDA_CHANNEL"] = (Path(__file__).parent / "harness" / "empty-channel").as_uri()
os.environ.pop("KUBEBUILDER_ASSETS", None)

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("long", settings.get_profile("repeatable"), derandomize=False, max_examples=20_000)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True, scope="session")
def _without_own_programs(tmp_path_factory):
    """A folder on PATH that holds the developer's Helm, say, gives way to one with links to the rest."""
    unwanted = {"helm", "kustomize", "kube-apiserver", "etcd"}

    def cleared(folder):
        if not any((folder / name).exists() for name in unwanted):
            return folder
        links = tmp_path_factory.mktemp("path")
        for entry in (entry for entry in folder.iterdir() if entry.name not in unwanted):
            (links / entry.name).symlink_to(entry.absolute())
        return links

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join(str(cleared(Path(folder))) for folder in os.get_exec_path()))
        yield


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def repo_server():
    """`repo_server("3.4.3")` is a running `RepoServer`, shared by all tests."""
    from tests.harness.repo_server import RepoServer

    with ExitStack() as servers:
        start = cache(lambda version: servers.enter_context(RepoServer(version)))
        yield lambda version=DEFAULT: start(version)


@pytest.fixture
def helm_on_path(monkeypatch):
    """Puts Helm and Kustomize first on PATH."""
    for name in ("helm", "kustomize"):
        monkeypatch.setenv("PATH", str(program(name).parent), prepend=os.pathsep)


@pytest.fixture(scope="session")
def kubebuilder_assets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assets")
    for name in ("kube-apiserver", "etcd"):
        (folder / name).symlink_to(program(name))
    return folder


@pytest.fixture
def programs_at_hand(helm_on_path, kubebuilder_assets, monkeypatch):
    """Helm and Kustomize on PATH, and kube-apiserver and etcd in KUBEBUILDER_ASSETS."""
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(kubebuilder_assets))


@pytest.fixture(scope="session")
def api_client(tmp_path_factory):
    """Of an API server that all tests share."""
    from preflight.kubernetes.server import running

    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path_factory.mktemp("server")))
            client = stack.enter_context(running(str(program("kube-apiserver")), str(program("etcd"))))
        yield client


@pytest.fixture(scope="session")
def api_judge(api_client):
    from preflight.kubernetes.judge import Judge

    return Judge(api_client)


@pytest.fixture
def one_api_server(programs_at_hand, api_judge, monkeypatch):
    """Like `programs_at_hand`, but a check in this process asks the shared server, and saves the start of its own."""
    monkeypatch.setattr("preflight.sync.servers.Servers._judge", lambda self, program: api_judge)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside material beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "verdicts").is_dir():
        pytest.skip("../shared is not present")
    return folder


@pytest.fixture
def web(tmp_path):
    with WebServer(tmp_path / "web") as server:
        yield server
