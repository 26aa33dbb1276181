import pytest

from tests.builders import REPO_URL
from tests.servers.content import GitRepository


@pytest.fixture
def repository(tmp_path, monkeypatch, helm_on_path):
    made = GitRepository(tmp_path / "repository")
    made.git("remote", "add", "origin", REPO_URL)
    monkeypatch.chdir(made.path)
    return made
