import pytest

from preflight import api
from preflight.documents.stream import readable_documents
from preflight.jobs.render import file_names
from preflight.model.files import SourceFile
from preflight.model.keys import AppKey
from tests.builders import CONFIG_MAP, MARKED, application, chart, write
from tests.command import preflight

DATA = 'data:\n  "on": "no"\n  mode: "0755"\n  text: "a\\n b\\n"\n  empty: ""\n  café: "1_000"\n  "<<": "="\n'


@pytest.fixture(autouse=True)
def _repository(tmp_path, monkeypatch):
    files = {"apps/demo.yaml": application("path: env"), "env/map.yaml": CONFIG_MAP + DATA}
    monkeypatch.chdir(write(tmp_path, files))


def objects(text):
    return [node.plain() for node in readable_documents(SourceFile("", text.encode()))]


@pytest.mark.parametrize("words", [["demo"], ["apps/demo.yaml"], ["demo", "."], ["demo", "--app", "apps/demo.yaml"]])
def test_the_manifests_read_back_the_same(words):
    outcome = preflight("render", *words)
    assert (outcome.code, objects(outcome.out)) == (0, objects(CONFIG_MAP + DATA))


def test_a_failing_application_prints_no_manifest(tmp_path):
    write(tmp_path, {"env/values.yaml": MARKED})
    code, out, err = preflight("render", "demo")
    assert (code, out) == (1, "")
    assert 'Failed to unmarshal "values.yaml"' in err


def test_an_unknown_name_suggests_the_right_one():
    code, _, err = preflight("render", "demon")
    assert code == 2
    assert "did you mean demo?" in err


def test_all_writes_one_file_for_each_application_by_environment(tmp_path):
    config = '[environments.test]\nroots = ["apps/demo.yaml"]\n[environments.live]\nroots = ["apps/other.yaml"]\n'
    write(tmp_path, {".preflight.toml": config, "apps/other.yaml": application("path: env", name="other")})
    assert preflight("render", "--all", "--out", "out")[:2] == (0, "")
    files = {str(path.relative_to(tmp_path)): objects(path.read_text()) for path in tmp_path.glob("out/**/*.yaml")}
    assert files == dict.fromkeys(["out/test/demo.yaml", "out/live/other.yaml"], objects(CONFIG_MAP + DATA))
    assert objects(preflight("render", "--all", ".").out) == objects(CONFIG_MAP + DATA) * 2


def test_all_goes_on_after_an_application_that_fails(tmp_path):
    write(tmp_path, {"apps/broken.yaml": application("path: nowhere", name="broken")})
    code, _, err = preflight("render", "--all", "--out", "out")
    assert (code, [path.name for path in tmp_path.glob("out/*")]) == (1, ["demo.yaml"])
    assert '"broken"' in err


def test_file_names_are_distinct_and_stay_in_the_folder():
    names = [("a", "web"), ("b", "web"), ("b", "Web"), ("", "../../x"), ("", "")]
    keys = [AppKey(None, namespace, name, "") for namespace, name in names]
    assert list(file_names(keys).values()) == ["web_a.yaml", "web_b.yaml", "Web_b__2.yaml", "-.-..-x.yaml", "-.yaml"]


@pytest.mark.parametrize("words", [[], ["--all", "demo", "."]])
def test_it_takes_a_name_or_all(words):
    assert preflight("render", *words).code == 2


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_a_name_renders_no_other_application(tmp_path):
    write(tmp_path, chart(CONFIG_MAP) | {"apps/other.yaml": application("path: chart", name="other")})
    assert " template " not in preflight("render", "demo", "--verbose").err
    assert " template " in preflight("render", "other", "--verbose").err


def test_the_api_gives_plain_objects():
    (demo,) = api.render(".", application="demo")
    assert (demo.name, demo.status, list(demo.objects)) == ("demo", "ok", objects(CONFIG_MAP + DATA))
    assert api.render() == (demo,)
