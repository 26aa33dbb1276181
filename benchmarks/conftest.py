"""Each target is a ratio between commands that take turns in one run, so that it holds on any machine."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from preflight.fetch.git.checkout import checkout
from preflight.fetch.network import Network
from tests.conftest import (  # noqa: F401
    _own_cache,
    api_client,
    api_judge,
    helm_on_path,
    kubebuilder_assets,
    one_api_server,
    programs_at_hand,
    repo_server,
    shared,
)

MEASURE = Path(__file__).with_name("measure.py")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@pytest.fixture(autouse=True)
def _as_installed(monkeypatch, tmp_path_factory):
    """pip compiles what it installs. A checkout may have no bytecode yet."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture(scope="session")
def public_repo(tmp_path_factory):
    """`public_repo("owner/name", ref)` is a copy of a GitHub repository's files, outside any git repository.

    With PREFLIGHT_BENCH_REPOS set, it comes from the git directory OWNER+NAME/repo in that folder.
    """

    def get(name, ref):
        mirrors = os.environ.get("PREFLIGHT_BENCH_REPOS")
        url = f"file://{mirrors}/{name.replace('/', '+')}/repo" if mirrors else f"https://github.com/{name}.git"
        fetched = checkout(url, ref, Network(), found_in_repository=False).path
        return Path(shutil.copytree(fetched, tmp_path_factory.mktemp("public") / name.split("/")[1], symlinks=True))

    return get


@pytest.fixture
def race(benchmark):
    """`race(rounds, name=command, ...)` gives the best `Cost` of each. A command is a list of words, or a function.

    Each run of a list of words gets an empty cache, and must exit with 0 or 1.
    """

    def run(rounds, **commands):
        costs = {name: [] for name in commands}

        def one_round():
            for name, command in commands.items():
                costs[name].append(_cost(command))

        benchmark.pedantic(one_round, rounds=rounds, iterations=1)
        best = {name: min(runs) for name, runs in costs.items()}
        benchmark.extra_info.update({name: cost._asdict() for name, cost in best.items()})
        print("".join(f"\n{name}: {cost.seconds:.3f} s, {cost.megabytes:.0f} MB" for name, cost in best.items()))
        return best

    return run


def _cost(command):
    if callable(command):
        start = time.perf_counter()
        command()
        return Cost(time.perf_counter() - start, 0)
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PREFLIGHT_CACHE_DIR": scratch}
        report = subprocess.check_output([sys.executable, MEASURE, *command], env=environment, cwd=scratch)
    code, seconds, megabytes = map(float, report.split())
    assert code in (0, 1), command
    return Cost(seconds, megabytes)
