import pytest

from tests.servers.content import GitRepository


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, helm_on_path):
    made = GitRepository(tmp_path / "repository")
    monkeypatch.chdir(made.path)
    return made
