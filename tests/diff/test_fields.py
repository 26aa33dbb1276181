import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.compare.objects import ABSENT, applied, canonical, field_changes, path_text
from preflight.diff.edits import edits, with_edits
from preflight.diff.results import ApplicationDiff, DiffResult, FieldDiff, ObjectDiff
from preflight.model.keys import AppKey, ObjectKey
from preflight.report.diff import json as json_report
from tests.diff.patching import patched


def changes(before, after):
    return [(path_text(it.path), str(it.change), it.before, it.after) for it in field_changes(before, after)]


def named(*names):
    return [{"name": name, "value": name.lower()} for name in names]


def test_an_inserted_item_is_one_change():
    assert changes({"env": named("A", "C")}, {"env": named("A", "B", "C")}) == [
        ("env[name=B]", "added", ABSENT, {"name": "B", "value": "b"})
    ]
    assert changes({"args": ["-a", "-c"]}, {"args": ["-a", "-b", "-c"]}) == [("args[1]", "added", ABSENT, "-b")]


def test_an_item_that_moves_is_one_change():
    assert changes(named("A", "B", "C"), named("B", "C", "A")) == [("[name=A]", "moved", 0, 2)]


def test_a_replaced_port_is_a_changed_field_and_an_added_one_is_found_by_its_number():
    assert changes([{"port": 80}], [{"port": 81}]) == [("[0].port", "changed", 80, 81)]
    assert changes([{"port": 80}], [{"port": 79}, {"port": 80}]) == [("[port=79]", "added", ABSENT, {"port": 79})]


def test_an_argument_is_paired_with_its_like():
    assert changes(["--port=80"], ["--debug", "--port=81"]) == [
        ("[0]", "added", ABSENT, "--debug"),
        ("[0]", "changed", "--port=80", "--port=81"),
    ]


def test_repeated_names_are_aligned_and_not_matched():
    assert changes(named("A", "A"), named("A")) == [("[1]", "removed", {"name": "A", "value": "a"}, ABSENT)]


def test_a_key_with_dots_is_not_a_path():
    assert [it[0] for it in changes({"a.b": 1, "a": {"b": 1}}, {"a.b": 2, "a": {"b": 2}})] == ['["a.b"]', "a.b"]


@pytest.mark.parametrize(("before", "after"), [(1, True), ([0], [False]), ("1", 1), (None, {}), ({}, [])])
def test_types_count(before, after):
    assert len(field_changes({"a": before}, {"a": after})) == 1


def test_null_is_not_absence():
    assert changes({"a": None}, {}) == [("a", "removed", None, ABSENT)]


KEYS = st.sampled_from(["a", "a.b", "0", "", 'x"]', "name", "port", "é"])
SCALARS = st.sampled_from([None, True, False, 0, 1, 2, "", "1", "a", "b", "a,b=c]", "--x=1", "--x=2", "true"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.lists(st.fixed_dictionaries({"name": SCALARS, "a": inner}), max_size=4)
    ),
    max_leaves=15,
)


@st.composite
def edited(draw, value):
    if not isinstance(value, dict | list) or draw(st.integers(0, 9)) == 0:
        return draw(st.just(value) | VALUES)
    if isinstance(value, dict):
        kept = {key: draw(edited(item)) for key, item in value.items() if draw(st.integers(0, 7))}
        return draw(st.dictionaries(KEYS, SCALARS, max_size=1)) | kept
    items = [draw(st.just(item) | edited(item)) for item in value if draw(st.integers(0, 5))]
    extra = draw(st.lists(st.sampled_from(value).flatmap(edited) if value else SCALARS, max_size=2))
    return draw(st.just(extra + items) | st.permutations(items + extra))


@settings(max_examples=150)
@given(VALUES.flatmap(lambda value: st.tuples(st.just({"spec": value}), edited(value).map(lambda it: {"spec": it}))))
def test_applying_the_listed_changes_to_the_old_object_gives_the_new_one(pair):
    old, new = pair
    found = field_changes(old, new)
    assert canonical(applied(old, found)) == canonical(new)

    fields = tuple(FieldDiff(it.path, it.change, it.before, it.after, it.position) for it in found)
    item = ObjectDiff(ObjectKey("", "Thing", "", "x"), "changed", fields)
    result = DiffResult("", (ApplicationDiff(AppKey(None, "", "x", ""), "changed", (item,)),))
    listed = json.loads(json_report.render(result))["applications"][0]["objects"][0]["fields"]
    assert canonical(patched(old, listed)) == canonical(new)


LINES = st.lists(
    st.sampled_from(["a: 1", "a: 2", "b:", "  c: 1", "  c: 2", "- x", "# no", "", "{{ end }}"]), max_size=8
)


@given(LINES, LINES)
def test_all_edits_together_give_the_new_text(old, new):
    assert with_edits(old, new, edits(old, new)) == new


def test_neighbouring_lines_are_separate_edits():
    old, new = ["a: 1", "b: 1", "z: 0"], ["a: 2", "b: 2", "c:", "- 1", "d: 1", "z: 0"]
    assert [list(edit.new) for edit in edits(old, new)] == [[0], [1], [2, 3], [4]]
