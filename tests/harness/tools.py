"""Finds the real programs, installing those of conda-forge on first use.

`python -m tests.harness.tools [NAME...]` installs the named programs, or all of them, and prints their paths.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, NoReturn

import pytest
from filelock import FileLock
from semantic_version import Version

from preflight.argocd.releases import VERIFIED


class Package(NamedTuple):
    name: str
    versions: tuple[str, ...] = ()
    """The builds that the tests use, the default last. Without any, the newest is taken."""


CONDA_FORGE = {
    "argocd": Package("argocd-cli", VERIFIED),
    "helm": Package("kubernetes-helm", ("3.14.4", "3.15.1", "3.18.5", "4.2.0", "3.19.0")),
    "kustomize": Package("kustomize"),
    "helmfile": Package("helmfile"),
    "redis-server": Package("redis-server"),
    "etcd": Package("etcd"),
    "kube-apiserver": Package("kubernetes-server"),
    "kubectl": Package("kubernetes-client"),
    "ct": Package("chart-testing"),
    "act": Package("act"),
    "actionlint": Package("actionlint"),
    "python": Package("python"),
}
_INSTALLERS = ("micromamba", "mamba", "conda")
# Read once, since tests change HOME and PATH.
_ENVIRONMENT = dict(os.environ)
_ROOT = Path(os.environ.get("PREFLIGHT_TOOLS") or Path.home() / ".cache" / "preflight-tools")


def program(name: str, version: str | None = None) -> Path:
    """The path of a program. One that cannot be had fails the test in CI, and skips it elsewhere."""
    if name not in CONDA_FORGE:
        return _on_path(name) or _missing(f"{name} is not on PATH")
    package = CONDA_FORGE[name]
    version = version or (package.versions[-1] if package.versions else None)
    spec = f"{package.name}={version}" if version else package.name
    prefix = _ROOT / spec.replace("=", "-")
    path = prefix / "bin" / name
    _ROOT.mkdir(parents=True, exist_ok=True)
    with FileLock(_ROOT / f"{prefix.name}.lock"):
        if not path.exists():
            _install(spec, prefix)
    return path


def newest_version(name: str) -> str:
    """The newest build of a program on conda-forge."""
    command = [_installer(name), "search", "--json", "--channel", "conda-forge", CONDA_FORGE[name].name]
    found = json.loads(subprocess.run(command, env=_ENVIRONMENT, capture_output=True, check=True).stdout)
    builds = found["result"]["pkgs"] if "result" in found else found[CONDA_FORGE[name].name]
    return max((build["version"] for build in builds), key=Version.coerce)


def _on_path(name: str) -> Path | None:
    found = shutil.which(name, path=_ENVIRONMENT.get("PATH"))
    return Path(found) if found else None


def _installer(wanted: str) -> str:
    installer = next(filter(None, map(_on_path, _INSTALLERS)), None)
    if installer is None:
        _missing(f"{wanted} is not installed, and none of {', '.join(_INSTALLERS)} is on PATH")
    return str(installer)


def _install(spec: str, prefix: Path) -> None:
    command = [
        _installer(spec),
        "create",
        "--quiet",
        "--yes",
        "--prefix",
        str(prefix),
        "--channel",
        "conda-forge",
        spec,
    ]
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True, check=False)
    if done.returncode:
        shutil.rmtree(prefix, ignore_errors=True)
        _missing(f"could not install {spec}: {done.stderr.strip()}")


def _missing(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


if __name__ == "__main__":
    try:
        for wanted in sys.argv[1:] or CONDA_FORGE:
            for build in CONDA_FORGE[wanted].versions or (None,):
                print(program(wanted, build))
    except (pytest.skip.Exception, pytest.fail.Exception) as problem:
        sys.exit(problem.msg)
