"""The package as users get it, away from the checkout and its development tools."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.network

ROOT = Path(__file__).resolve().parents[2]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel is built from the source distribution, so that both are tried."""
    folder = tmp_path_factory.mktemp("installed")
    for command in (["build", "--outdir", folder, ROOT], ["venv", folder / "venv"]):
        done = run(sys.executable, "-m", *command)
        assert done.returncode == 0, done.stderr
    done = run(folder / "venv/bin/pip", "install", *folder.glob("*.whl"))
    assert done.returncode == 0, done.stderr
    return folder / "venv/bin"


def test_the_main_job(installed, tmp_path):
    shutil.copytree(ROOT / "examples/gitops", tmp_path / "deploy")
    done = run(installed / "preflight", "check", cwd=tmp_path / "deploy")
    assert (done.returncode, done.stdout.partition(":")[0]) == (1, "error[values-read-as-manifest]")


def test_every_module_loads_and_every_data_file_is_shipped(installed, tmp_path):
    script = (
        "import importlib, pkgutil, preflight\n"
        "for module in pkgutil.walk_packages(preflight.__path__, 'preflight.'): importlib.import_module(module.name)\n"
        "print(preflight.__path__[0])"
    )
    done = run(installed / "python", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}

    assert files(Path(done.stdout.strip())) == files(ROOT / "preflight") | {Path("scan/charts.toml")}
