import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.documents.nodes import node_from
from preflight.helm.merge import EMPTY, Setting, user_values
from preflight.helm.strvals import Assigner, SetError, parse_set
from tests.helm.probe import HELMS, real_values, write_chart

OBSERVED = [
    ("a=1,b=007,c=1.5,d=TRUE,e=-0,f=+3,g=0", {"a": 1, "b": "007", "c": "1.5", "d": True, "e": 0, "f": 3, "g": 0}),
    ("a=9223372036854775808,b=yes,c=Null", {"a": "9223372036854775808", "b": "yes", "c": None}),
    (r"a\.b.c=x\,y,d=C:\temp", {"a.b": {"c": "x,y"}, "d": "C:temp"}),
    ("a={x,2},b={},c=[x]", {"a": ["x", 2], "b": [""], "c": "[x]"}),
    ('a={"k":"v"}', {"a": ['"k":"v"']}),
    ("a[1].b=x,a[1].c[0][1]=y", {"a": [None, {"b": "x", "c": [[None, "y"]]}]}),
    ("a=,b=x=y,c=", {"a": "", "b": "x=y", "c": ""}),
    ("a[0].b=", {"a": []}),
    ("a[0].b=1,a[0].c=", {"a": [{"b": 1, "c": ""}]}),
    ("a[0]=", {"a": [""]}),
    ("a=1,", {"a": 1}),
    ("a.=", {}),
    ("a.=x", None),
    ("a=x,y", None),
    ("a={x", None),
    ("a={{ x }}", None),
    ("a[x]=1", None),
    ("a[-1]=1", None),
    ("a[0]b=1", None),
    ("a[70000]=1", None),
    ("a=1,a.b=2", None),
    ("a.b=1,a[0]=2", None),
    ("a." * 31 + "b=1", None),
]


def modelled(argument, as_string=False):
    try:
        return user_values([], [Setting(item, EMPTY, EMPTY) for item in parse_set(argument, as_string)]).plain()
    except SetError:
        return None


@pytest.mark.parametrize(("argument", "values"), OBSERVED)
def test_an_argument_gives_the_observed_values(argument, values):
    assert json.dumps(modelled(argument)) == json.dumps(values)


def test_set_string_types_nothing_but_still_makes_lists():
    assert modelled("a=true,b={1,null}", as_string=True) == {"a": "true", "b": ["1", "null"]}


@pytest.mark.real
@pytest.mark.parametrize("version", HELMS[1:])
def test_the_real_helm_still_agrees(version, tmp_path):
    chart = write_chart(tmp_path / "chart", "top", {})
    assert [(argument, real_values(version, chart, "--set", argument)) for argument, _ in OBSERVED] == OBSERVED


PIECES = [*"ab.,=[]{}\\ 01-é", "null", "[0]", "[1]", "a.", "\0"]
ARGUMENTS = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


@settings(max_examples=500)
@given(st.one_of(ARGUMENTS, st.tuples(ARGUMENTS, ARGUMENTS).map("=".join), st.text()), st.booleans())
def test_any_argument_gives_values_or_helms_refusal(argument, as_string):
    values = modelled(argument, as_string)
    assert values is None or json.loads(json.dumps(values)) == values


@given(st.text(min_size=1), st.text())
def test_escaped_text_arrives_unchanged(name, value):
    argument = "=".join("".join(f"\\{character}" for character in text) for text in (name, value))
    assert modelled(argument, as_string=True) == {name: value}


@pytest.mark.parametrize("piece", [".a", ".a[0]", "[0]"])
def test_a_name_of_any_depth_is_refused_without_recursion(piece):
    assert modelled(f"a{piece * 50_000}=1") is None


def test_a_number_of_any_length_stays_a_string():
    assert modelled(f"a={'9' * 50_000}") == {"a": "9" * 50_000}


KEYS = st.lists(st.sampled_from([".a", ".b", ".", "[0]", "[2]"]), max_size=3).map(lambda steps: "a" + "".join(steps))


@given(st.lists(st.tuples(KEYS, st.sampled_from(["", "1", "null", "{x,y}"])).map("=".join), max_size=8))
def test_assigning_in_place_is_the_same_as_on_copies_and_spares_the_files(arguments):
    given_values = {"a": {"a": [1, {"a": 2}], "b": {"a": 3}}}
    from_files = one_by_one = node_from(given_values, EMPTY)
    together = Assigner(from_files)
    for argument in arguments:
        alone = Assigner(one_by_one)
        for assigner in (alone, together):
            with suppress(SetError):
                for assignment in parse_set(argument):
                    assigner.assign(assignment, EMPTY, EMPTY)
        one_by_one = alone.result()
    assert together.result().plain() == one_by_one.plain()
    assert from_files.plain() == given_values
