import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from filelock import FileLock

from preflight.model.version import __version__
from preflight.system import cache
from tests.action.github import GitHub
from tests.action.manual import ROOT
from tests.servers.content import GitRepository
from tests.servers.web import WebServer

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture
def github(tmp_path):
    with WebServer(tmp_path / "server") as web:
        yield GitHub(web, tmp_path / "workspace")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The project as users get it: a repository with a tag."""
    repository = GitRepository(tmp_path_factory.mktemp("release"))
    shutil.copytree(ROOT / "preflight", repository.path / "preflight", ignore=shutil.ignore_patterns("__pycache__"))
    included = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"].get("force-include", ())
    names = ("action.yml", ".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE", *included)
    repository.commit({name: (ROOT / name).read_text(encoding="utf-8") for name in names})
    repository.git("tag", f"v{__version__}")
    return repository


@pytest.fixture(scope="session")
def offline_pip(request):
    """Variables with which pip installs the project from wheels that are downloaded once."""
    wanted = [*PROJECT["project"]["dependencies"], *PROJECT["build-system"]["requires"]]
    folder = request.config.cache.mkdir(f"wheels-{cache.key(sys.version, *wanted)}")
    with FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "-w", folder, *wanted], check=True)
            (folder / "complete").touch()
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "PIP_CONFIG_FILE": os.devnull}
