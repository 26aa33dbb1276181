import pytest

from preflight.model.files import SourceFile
from preflight.report import github
from tests.action.commands import commands
from tests.report.review_samples import MARKUP, ROOT, RULE, finding, many, result, saying
from tests.servers.content import GitRepository


def annotation(one):
    [found] = commands(github.render(result(one)))
    return found


def test_an_annotation_has_the_line_the_cause_and_the_fix():
    found = annotation(finding())
    assert (found.name, found.properties) == ("error", {"file": "addons/values.yaml", "line": "4", "title": RULE})
    assert found.message.split("\n") == [
        "Argo CD reads this values file as a manifest",
        "Lines 1, 3, 4 of addons/values.yaml cause it.",
        "addons/values.yaml:4 the third marker",
        "apps/root.yaml:1 reads addons/",
        "Application: root",
        "Argo CD 3.4.3 says: Failed to unmarshal",
        "Fix: quote the key",
    ]


def test_it_is_on_the_line_that_the_change_added():
    assert annotation(finding(introduced_at=ROOT.at(1))).properties["file"] == "apps/root.yaml"


def test_a_fault_in_a_fetched_chart_is_shown_on_the_users_file_by_its_path_in_the_repository(tmp_path):
    GitRepository(tmp_path).commit({"deploy/app.yaml": "a: 1\n"})
    own = SourceFile("app.yaml", b"a: 1\n", local=tmp_path / "deploy/app.yaml")
    assert annotation(finding(related=(own.at(1),))).properties["file"] == "deploy/app.yaml"


def test_a_file_name_survives_the_escaping():
    name = "a,b: 100%0A é.yaml"
    assert annotation(finding(location=SourceFile(name, b"a").at(1))).properties["file"] == name


def test_ten_a_level_the_worst_first_and_the_rest_in_the_log():
    log = github.render(many(error=12, warning=11, note=1))
    assert [found.name for found in commands(log)] == ["error"] * 10 + ["warning"] * 10 + ["notice"]
    assert "error: values.yaml:12: m" in log
    assert "3 of these are not annotated" in log


def test_a_long_error_leaves_room_for_the_fix():
    assert annotation(finding(tool_error="x" * 50_000)).message.endswith("Fix: quote the key")


@pytest.mark.parametrize("padding", range(3))
def test_a_long_message_is_cut_between_escapes(padding):
    line = github.command("error", "x" * padding + "%" * 5000, title="t")
    assert len(line.partition("t::")[2]) <= github.ANNOTATION_CHARACTERS
    assert line.endswith("%25…")


@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text(text):
    log = github.render(saying(text))
    assert [found.name for found in commands(log)] == ["error", "notice", "error", "notice"]
    assert "##[" not in log
    assert not set(log.encode().decode()) & set("\x1b\x07\x9b\x00\r")
