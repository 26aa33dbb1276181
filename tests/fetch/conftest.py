import pytest

from tests.servers.web import WebServer


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No credentials or git settings of whoever runs the tests."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "DOCKER_CONFIG", "HELM_REGISTRY_CONFIG", "HELM_REPOSITORY_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HELM_CONFIG_HOME", str(folder / "helm"))
    (folder / "helm").mkdir()
    return folder


@pytest.fixture
def other(tmp_path):
    with WebServer(tmp_path / "other") as server:
        yield server
