from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from preflight.argocd.releases import find_release
from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.outline import Outline
from preflight.bisect.predicates import model_judge
from preflight.bisect.search import bisect
from preflight.model.files import SourceFile
from tests.values_strategies import values_files

pytestmark = pytest.mark.slow

judge = model_judge(find_release("2.12.3"))


def failing(data):
    file = SourceFile("values.yaml", data)
    assume(judge(file) is not Outcome.PASSES)
    return file


def only(file, lines):
    return file.with_text("".join(file.text[slice(*file.line_span(line))] for line in sorted(lines)))


@given(values_files())
def test_the_reproducer_is_lines_of_the_file_and_fails_the_same_way(data):
    file = failing(data)
    first = bisect(Oracle(file, judge)).causes[0]
    small = only(file, {*first.lines, *first.context})
    assert small.text == first.reproducer
    assert judge(small) == judge(file)


@given(values_files())
def test_the_result_is_1_minimal(data):
    file = failing(data)
    first = bisect(Oracle(file, judge)).causes[0]
    kept = {*first.lines, *first.context}
    for line in kept:
        assert judge(only(file, kept - Outline(file).with_dependants(line))) != judge(file)


@given(values_files())
def test_the_result_is_the_same_on_every_run_and_in_parallel(data):
    file = failing(data)
    with ThreadPoolExecutor(2) as pool:
        assert bisect(Oracle(file, judge)) == bisect(Oracle(file, judge)) == bisect(Oracle(file, judge, pool=pool))


@given(values_files())
def test_the_lines_to_change_are_those_of_a_rarest_marker(data):
    file = failing(data)
    numbers = range(1, file.line_count + 1)
    holders = [{n for n in numbers if word in file.line_text(n)} for word in ("apiVersion:", "kind:", "metadata:")]
    fix_lines = set(bisect(Oracle(file, judge)).fix_lines)
    assert fix_lines in holders
    assert len(fix_lines) == min(map(len, holders))


@given(st.lists(st.sets(st.integers(1, 60), min_size=1, max_size=3), min_size=1, max_size=4))
def test_any_predicate_drives_it_and_every_independent_cause_is_found(causes):
    assume(sum(map(len, causes)) == len(set().union(*causes)))

    def by_numbers(file):
        present = {int(line.split()[1]) for line in file.text.splitlines()}
        return "bad" if any(cause <= present for cause in causes) else Outcome.PASSES

    file = SourceFile("values.yaml", "".join(f"key{n}: {n}\n" for n in range(1, 61)).encode())
    result = bisect(Oracle(file, lambda file: by_numbers(file.with_text(file.text.replace(": x", ": 0")))))
    assert sorted(cause.lines for cause in result.causes) == sorted(tuple(sorted(cause)) for cause in causes)
    assert len(result.fix_lines) == len(causes)
    assert all(cause & set(result.fix_lines) for cause in causes)


@pytest.mark.parametrize(
    ("text", "lines", "context"),
    [
        ("a: 1\nb:\n  kind: x\n  c: 2\n# apiVersion:\nd:\n- e: 1\n  metadata: {}\n", (3, 5, 8), (2, 6, 7)),
        ("a: 1\nb: |\n  one\n  kind: x\n  apiVersion: y\n  metadata:\n", (4, 5, 6), (2,)),
        ("a: &x 1\nb: [\n  1,\n  {kind: *x, apiVersion: b, metadata: c},\n]\n", (4,), (1, 2, 5)),
        ("a: 1\nb: 2\nc: @x\nd: 4\n", (3,), ()),
    ],
)
def test_context_keeps_the_shape(text, lines, context):
    first = bisect(Oracle(SourceFile("values.yaml", text.encode()), judge)).causes[0]
    assert (first.lines, first.context) == (lines, context)


def test_evaluations_grow_with_the_logarithm_of_the_file():
    lines = [f"key{n}: 1\n" for n in range(4000)]
    lines[100], lines[2000], lines[3900] = "# kind:\n", "# apiVersion:\n", "# metadata:\n"
    result = bisect(Oracle(SourceFile("values.yaml", "".join(lines).encode()), judge))
    assert result.causes[0].lines == (101, 2001, 3901)
    assert result.evaluations < 70
