import pytest

from tests.diff.repositories import Repository


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = Repository(tmp_path / "deploy")
    monkeypatch.chdir(made.path)
    return made
