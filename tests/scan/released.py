"""The sources of version-1-refs/, which holds two runs of preflight 0.1.0 and the names of the pages that it wrote."""

from pathlib import Path

from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files

FOLDER = Path(__file__).with_name("version-1-refs")
FLAGS = ("--argocd=2.12.3", "--argocd=3.4.3")
_SERVER = "https://git.example.com/"
SOURCES = (
    {"url": f"{_SERVER}plain.git"},
    {"url": f"{_SERVER}pinned.git", "ref": "v2", "releases": 2},
    {"url": f"{_SERVER}twice.git", "ref": "v1"},
    {"url": f"{_SERVER}twice.git", "ref": "v2"},
)


def serve(folder, monkeypatch):
    """Git reads the sources from `folder`."""
    for name in ("plain", "pinned", "twice"):
        repository = GitRepository(folder / f"{name}.git")
        for number, values in enumerate([GOOD, BAD.replace("\n", "\r\n"), GOOD], 1):
            repository.commit(chart_files(name, values, f"{number}.0.0"))
            repository.git("tag", f"v{number}")
    for name, value in {"COUNT": "1", "KEY_0": f"url.{folder.as_uri()}/.insteadOf", "VALUE_0": _SERVER}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
