import pytest

from preflight.programs.downloads import CHANNEL_VARIABLE
from tests.programs.channel import Channel


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """The only folder on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


@pytest.fixture
def channel(web, on_path, monkeypatch):
    monkeypatch.setenv(CHANNEL_VARIABLE, web.url)
    return Channel(web.folder)
