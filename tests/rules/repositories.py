"""Runs `preflight check` on a small repository, as a user would."""

import json
import os
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from unittest.mock import patch

from preflight.argocd.releases import DEFAULT, find_release
from preflight.cli.main import main
from tests.harness.cases import REPO_URL
from tests.harness.repo_server import HELM_FOR
from tests.harness.tools import program


def run(folder, *flags, release=DEFAULT):
    """The JSON report, with the Helm on PATH that is nearest to the release's."""
    helm = "4.2.0" if find_release(release).helm_major == 4 else HELM_FOR[release]
    path = [str(program("helm", helm).parent), str(program("kustomize").parent), os.environ["PATH"]]
    arguments = [str(folder), "--argocd", release, "--repo-url", REPO_URL, "--offline", "--format", "json", *flags]
    with patch.dict(os.environ, PATH=os.pathsep.join(path)), redirect_stdout(TextIOWrapper(BytesIO())) as output:
        code = main(["check", *arguments])
    assert code in (0, 1)
    return json.loads(output.buffer.getvalue())


def places(finding):
    return {f"{finding['path']}:{line}" for line in finding["lines"]}
