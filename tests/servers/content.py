"""Git repositories, packaged charts and chart repositories to serve."""

from __future__ import annotations

import gzip
import io
import os
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path

from tests.builders import chart_yaml, write
from tests.harness.tools import program

PASSING_VALUES = "replicas: 1\nimage: web\n"
FAILING_VALUES = PASSING_VALUES + "extra: []\n# - apiVersion: v1\n#   kind: Secret\n#   metadata:\n#     name: a\n"
"""Argo CD rejects it for lines 4, 5 and 6."""

_IDENTITY = {"NAME": "preflight", "EMAIL": "preflight@example.com"}


class GitRepository:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = path.as_uri()
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments: str) -> str:
        identity = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in _IDENTITY.items()}
        environment = {"PATH": os.environ["PATH"], **identity}
        done = subprocess.run(["git", *arguments], cwd=self.path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files: Mapping[str, str | None], message: str = "Change the files") -> str:
        """Write the files, delete those that are None, and return the new commit's id."""
        write(self.path, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


def chart_files(name: str, values: str, version: str = "1.0.0") -> dict[str, str]:
    return {f"charts/{name}/Chart.yaml": chart_yaml(name, version), f"charts/{name}/values.yaml": values}


def tarball(files: Mapping[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(packed.getvalue(), mtime=0)


def package(folder: Path, name: str, version: str, values: str = "replicas: 1\n") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"{name}-{version}.tgz"
    archive.write_bytes(tarball({f"{name}/Chart.yaml": chart_yaml(name, version), f"{name}/values.yaml": values}))
    return archive


def index(folder: Path, *options: str) -> None:
    """Write index.yaml with the real Helm."""
    subprocess.run([program("helm"), "repo", "index", folder, *options], check=True, capture_output=True)
