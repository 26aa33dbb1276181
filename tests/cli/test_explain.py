import pytest

from preflight.rules.registry import all_rules
from tests.command import preflight


@pytest.mark.parametrize("rule", all_rules())
def test_every_rule_has_a_page_of_the_same_shape(rule):
    page = preflight("explain", rule).out
    assert page.startswith(f"# {rule}\n\n")
    assert 0 < page.index("\n## Problem\n") < page.index("\n## Before\n") < page.index("\n## After\n")
    assert f"{rule}\n" in preflight("explain").out


def test_every_check_has_a_page():
    folder = next(iter(all_rules().values())).page_path.parents[1]
    checks = {path.stem for path in folder.glob("*/*.py") if "\ndef check(" in path.read_text()}
    assert checks == {rule.page_path.stem for rule in all_rules().values()}


def test_an_unknown_rule_suggests_the_right_one():
    code, _, err = preflight("explain", "duplicate_keys")
    assert code == 2
    assert "did you mean duplicate-key?" in err
