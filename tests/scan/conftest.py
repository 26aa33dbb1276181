import pytest

from tests.scan.browser import chromium
from tests.scan.corpus import Scanner
from tests.servers.content import GitRepository


@pytest.fixture
def repository(web):
    """Served by `web` too."""
    return GitRepository(web.folder / "charts.git")


@pytest.fixture
def scanner(tmp_path):
    return Scanner(tmp_path)


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver
