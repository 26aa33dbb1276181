"""The command seldom collects cycles, and `bisect` reads a large file many times, so no reading may make one."""

import gc
import weakref

import pytest

from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.helm.values import read_values
from preflight.model.files import SourceFile

READERS = {
    "helm 3": lambda file: read_values(file, 3),
    "helm 4": lambda file: read_values(file, 4),
    "argocd 2": lambda file: read_alone(file, find_release("2.12.3")),
    "argocd 3": lambda file: read_alone(file, find_release("3.4.3")),
}


@pytest.fixture
def _no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("_no_collector")
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("name", ["values.yaml", "values.json"])
@pytest.mark.parametrize(
    "text",
    [
        "a: 1\n",
        "a: [\n",
        "a: !!int x\n",
        "- a\n",
        "a:\n  kind: x\n  apiVersion: v1\n  metadata: {}\n",
        "kind: A\n---\na: 1\n",
        "kind: A\nmetadata: {name: a, labels: {a: 1}}\n",
        '{"a": 1}',
        '{"schemaVersion": 2}',
        "{a: [}",
    ],
)
def test_a_file_is_freed_as_soon_as_its_reading_is_dropped(reader, name, text):
    def read_and_drop():
        file = SourceFile(name, text.encode())
        # A caller that keeps the result in a local would close a cycle through an error's traceback.
        reading = READERS[reader](file)
        assert reading
        return weakref.ref(file)

    dropped = read_and_drop()
    read_values(SourceFile("displaces-the-remembered-parse.yaml", b"b: 2\n"), 3)
    assert dropped() is None
