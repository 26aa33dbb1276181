import pytest

from tests.scan.corpus import Scanner
from tests.servers.content import GitRepository
from tests.servers.web import WebServer


@pytest.fixture
def web(tmp_path):
    with WebServer(tmp_path / "web") as server:
        yield server


@pytest.fixture
def repository(web):
    """Served by `web` too."""
    return GitRepository(web.folder / "charts.git")


@pytest.fixture
def scanner(tmp_path):
    return Scanner(tmp_path)
