import codecs
import shutil

import pytest

from preflight.rules.registry import all_rules
from tests.workflows.cases import CASES, check_folder, expected, fixed_files

WRITTEN = [case for case in CASES if not case.name.startswith("rendered-")]
SAVED_AS = {
    "plain": str.encode,
    "crlf-bom": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "no-final-newline": lambda text: text.removesuffix("\n").encode(),
}


@pytest.fixture(params=SAVED_AS)
def save(request):
    return SAVED_AS[request.param]


@pytest.fixture
def copy(case, save, tmp_path):
    folder = shutil.copytree(case, tmp_path / "repo")
    for path in folder.rglob("*.yaml*"):
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    return folder


@pytest.mark.parametrize("case", WRITTEN, ids=lambda case: case.name)
def test_findings_are_on_the_marked_lines_and_nowhere_else(case, copy):
    assert {(one.path, one.line, one.severity, one.rule) for one in check_folder(copy)} == expected(case)


@pytest.mark.parametrize("case", WRITTEN, ids=lambda case: case.name)
def test_fixes_change_only_the_fault_and_only_once(case, copy):
    before = check_folder(copy)
    fixed = {path: file.data for path, file in fixed_files(before).items()}
    wanted = {path.relative_to(copy).with_suffix("").as_posix(): path.read_bytes() for path in copy.rglob("*.fixed")}
    assert fixed == wanted
    for path, data in fixed.items():
        (copy / path).write_bytes(data)
    after = check_folder(copy)
    assert not any(one.edits for one in after)
    assert sorted(one.message for one in after) == sorted(one.message for one in before if not one.edits)


def test_every_rule_has_a_case():
    rules = {rule.id for rule in all_rules().values() if rule.group == "workflows"}
    assert rules == {rule for case in CASES for *_, rule in expected(case)}
