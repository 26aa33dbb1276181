import contextlib

import pytest

from preflight.kubernetes.judge import Judge
from preflight.kubernetes.server import running
from tests.harness.tools import program


@pytest.fixture(scope="package")
def client(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path_factory.mktemp("server")))
            started = stack.enter_context(running(str(program("kube-apiserver")), str(program("etcd"))))
        yield started


@pytest.fixture(scope="package")
def judge(client):
    return Judge(client)


@pytest.fixture
def ask(judge):
    """The faults in the answer to one question."""
    return lambda question: dict(judge.answers([question]))[question].faults
