import json
import re

import pytest

from preflight import api
from preflight.cli.main import main
from tests.action.manual import ROOT, example
from tests.action.samples import BROKEN, TEMPLATE
from tests.builders import chart
from tests.servers.content import GitRepository


@pytest.fixture(autouse=True)
def _in_a_repository(tmp_path, monkeypatch):
    GitRepository(tmp_path).commit(chart(TEMPLATE, BROKEN, "web"))
    monkeypatch.chdir(tmp_path)


def test_the_manuals_example(capsys):
    with pytest.raises(SystemExit, match="1 warning"):
        exec(example("api.md", "An example"))
    assert capsys.readouterr() == ("web/values.yaml:5: warning: values-read-as-manifest\n", "")


def test_every_documented_field_exists():
    rows = re.findall(r"^\| `([A-Z]\w+)` \| (.*)", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    own = [(name, re.sub(r"\(.*?\)|, which (has|is) .*", "", text)) for name, text in rows]
    fields = [(name, field) for name, text in own for field in re.findall(r"`(\w+)`", text)]
    assert fields
    assert [pair for pair in fields if not hasattr(getattr(api, pair[0]), pair[1])] == []


def test_it_finds_what_the_command_does(tmp_path, capsys):
    main(["check", str(tmp_path), "--argocd", "2.12.3", "--format", "json"])
    assert json.loads(api.report(api.check(tmp_path, argocd="2.12.3"), "json")) == json.loads(capsys.readouterr().out)


def test_a_warning_passes_unless_asked():
    assert [api.passes(api.check(), fail_on=level) for level in ("error", "warning")] == [True, False]


def test_a_missing_target_never_passes():
    result = api.check("absent")
    assert (result.findings, api.passes(result, fail_on="never")) == ((), False)


def test_one_string_is_a_list_of_one():
    with pytest.raises(api.PreflightError, match=r"absent\.yaml"):
        api.check(apps="absent.yaml")


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.check(argocd="1.0"),
        lambda: api.check(since="HEAD", upgrade_to="3.4"),
        lambda: api.passes(api.check(), fail_on="always"),
        lambda: api.report(api.check(), "review"),
    ],
)
def test_bad_options_raise(call):
    with pytest.raises(api.PreflightError):
        call()
