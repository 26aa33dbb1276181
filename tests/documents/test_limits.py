"""go-yaml's limits, and preflight's own."""

import pytest

from preflight.helm.values import read_values
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from tests.differential.file_judges import HelmFiles
from tests.differential.files import File
from tests.harness.cases import helm


def read(text, helm_major=3):
    return read_values(SourceFile("values.yaml", text.encode()), helm_major)


def nested_lists(depth):
    return f"a:\n{'- ' * depth}b\n"


def test_nesting_far_past_pythons_own_limit_is_read():
    assert read(nested_lists(9_999)).values.string_at("a", *[0] * 9_999) == "b"


@pytest.mark.real
@pytest.mark.parametrize("depth", [10_000, 10_001])
def test_the_depth_limits_are_helms(depth):
    judge, file = HelmFiles(helm("3.19.0")), File("values.yaml", nested_lists(depth).encode())
    assert judge.ours(file).error == judge.real([file])[0].error != ""


def test_an_alias_bomb_is_refused_without_being_expanded():
    levels = "".join(f"a{level}: &a{level} [{f'*a{level - 1}, ' * 9}]\n" for level in range(1, 60))
    assert "excessive aliasing" in str(read(f"a0: &a0 [b]\n{levels}").error)


def test_merges_that_would_copy_without_end_are_refused():
    keys = ", ".join(f"k{number}: 1" for number in range(3000))
    with pytest.raises(PreflightError, match=r"values\.yaml: `<<` copies more than"):
        read(f"a: {'{<<: ' * 1000}{{{keys}}}{'}' * 1000}")


def test_colons_that_each_need_another_parse_are_refused():
    with pytest.raises(PreflightError, match="quote them"):
        read(f"# {'x' * 1_000_000}\n" + "a: [b !c:d]\n" * 20)


def test_ordinary_colons_need_no_such_parse():
    values = read(f"# {'x' * 1_000_000}\n" + "a: [http://b:80/c]\n" * 1000).values
    assert values.plain() == {"a": ["http://b:80/c"]}
