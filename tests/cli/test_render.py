import pytest

from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile
from tests.command import CONFIG_MAP, MARKED, application, lay_out, preflight

DATA = 'data:\n  "on": "no"\n  mode: "0755"\n  text: "a\\n b\\n"\n  empty: ""\n  café: "1_000"\n  "<<": "="\n'


@pytest.fixture(autouse=True)
def _repository(tmp_path, monkeypatch):
    files = {"apps/demo.yaml": application("path: env"), "env/map.yaml": CONFIG_MAP + DATA}
    monkeypatch.chdir(lay_out(tmp_path, files))


def objects(text):
    return [node.plain() for node in readable_documents(SourceFile("", text.encode()))]


@pytest.mark.parametrize("words", [["demo"], ["apps/demo.yaml"], ["demo", "."], ["demo", "--app", "apps/demo.yaml"]])
def test_the_manifests_read_back_the_same(words):
    outcome = preflight("render", *words)
    assert (outcome.code, objects(outcome.out)) == (0, objects(CONFIG_MAP + DATA))


def test_a_failing_application_prints_no_manifest(tmp_path):
    lay_out(tmp_path, {"env/values.yaml": MARKED})
    code, out, err = preflight("render", "demo")
    assert (code, out) == (1, "")
    assert 'Failed to unmarshal "values.yaml"' in err


def test_an_unknown_name_suggests_the_right_one():
    code, _, err = preflight("render", "demon")
    assert code == 2
    assert "did you mean demo?" in err
