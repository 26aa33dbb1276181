import pytest

from tests.action.github import GitHub
from tests.servers.web import WebServer


@pytest.fixture
def github(tmp_path):
    with WebServer(tmp_path / "server") as web:
        yield GitHub(web, tmp_path / "workspace")
