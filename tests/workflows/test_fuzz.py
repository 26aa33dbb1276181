"""Seeded random input: nothing crashes, and a fix changes only what it says."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.documents.stream import readable_documents
from preflight.jobs.check.workflows import check_workflows
from preflight.model.files import SourceFile
from preflight.workflows.durations import Grammar, nanoseconds, respelled
from preflight.workflows.expressions import tokenise
from tests.workflows.cases import CASES, check_text, fixed_files, workflow

pytestmark = pytest.mark.slow

PIECES = [
    *("steps.loop.outputs.result", "steps.a-b.outputs.result", "inputs.parameters", "item", "sprig.last(", "len("),
    *("{{=", "{{", "}}", "let ", " in ", " == ", "not-ready", "?.", "/*", "//", "\u00e9", "\ue000"),
    *"ab1.-[](),|'\"`\\ \n#:",
]
expressions = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
durations = st.lists(st.sampled_from([*"0159.+-dhms \u00b5\u0663\u00b2", "ms", "9" * 5000]), max_size=6).map("".join)
STYLES = {
    "double": json.dumps,
    "single": lambda text: "'" + text.replace("'", "''") + "'",
    "plain": str,
    "literal": lambda text: "|-\n" + "".join(f"{' ' * 14}{line}\n" for line in text.split("\n")),
    "folded": lambda text: ">-\n" + "".join(f"{' ' * 14}{line}\n" for line in text.split("\n")),
}


def with_step(key, typed, *, flow=False):
    step = f"{{name: use, {key}: {typed}}}" if flow else f"name: use\n            {key}: {typed}"
    steps = f"- - {{name: loop, withItems: [1]}}\n          - {{name: a-b}}\n        - - {step}"
    return workflow(f"  templates:\n    - name: main\n      steps:\n        {steps}")


def value_in(text, key):
    documents = readable_documents(SourceFile("a.yaml", text.encode()))
    return documents[0].string_at("spec", "templates", 0, "steps", 1, 0, key) if documents else None


@given(expressions)
def test_tokens_cover_the_text(text):
    assert "".join(token.text for token in tokenise(text)) == text


@pytest.mark.parametrize("style", STYLES)
@given(before=expressions, after=expressions, key=st.sampled_from(["withParam", "when"]), flow=st.booleans())
def test_a_fix_means_the_same_in_every_style_and_is_final(style, before, after, key, flow):
    text = with_step(key, STYLES[style](f"x{before}{{{{=steps.a-b.id}}}} == a-b {after}"), flow=flow)
    if not (value := value_in(text, key)) or not (fixed := fixed_files(check_text(text))):
        return
    reference = fixed_files(check_text(with_step(key, json.dumps(value))))["a.yaml"].text
    assert value_in(fixed["a.yaml"].text, key) == value_in(reference, key) != value
    assert not fixed_files(check_text(fixed["a.yaml"].text))


@given(st.lists(st.sampled_from(["item.n", "item.k", "1", "retries", "asInt(inputs.parameters.n)"]), min_size=2))
def test_subtraction_is_never_flagged(operands):
    assert not check_text(with_step("withParam", json.dumps("{{=" + "-".join(operands) + "}}")))


@given(durations, st.sampled_from(Grammar))
def test_a_respelled_duration_is_the_same_length(text, grammar):
    nanoseconds(text, grammar)
    if (spelled := respelled(text, grammar)) is not None:
        length = spelled * 10**9 if isinstance(spelled, int) else nanoseconds(spelled, grammar)
        assert length in (nanoseconds(text, Grammar.GO_OR_SECONDS), nanoseconds(text, Grammar.TTL))
        assert length is not None


@given(durations, st.sampled_from([str, json.dumps, lambda text: f"{{duration: {text}}}"]))
def test_a_fixed_duration_is_accepted(text, typed):
    spec = workflow(f"  podGC:\n    deleteDelayDuration: {typed(text)}")
    for file in fixed_files(check_text(spec)).values():
        assert not check_text(file.text)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_any_value_in_any_place_is_survived(case):
    chance = random.Random(case.name)
    odd = [None, 0, 1.5, True, "", "{{", "x", [], {}, [None], [[]], [{}], {"name": []}, [{"name": 1, "value": {}}]]
    files = [SourceFile(path.relative_to(case).as_posix(), path.read_bytes()) for path in sorted(case.rglob("*.yaml"))]
    places = [(file, root, path) for file in files for root in readable_documents(file) for path, _ in root.walk()]
    for file, root, path in chance.choices([place for place in places if place[2]], k=40):
        changed = parent = root.plain()
        for step in path[:-1]:
            parent = parent[step]
        parent[path[-1]] = chance.choice(odd)
        documents = [changed, *(one.plain() for one in readable_documents(file) if one.start != root.start)]
        mutant = file.with_text("".join(f"---\n{json.dumps(one)}\n" for one in documents))
        findings, *_ = check_workflows(None, [mutant, *(one for one in files if one is not file)], [], None)
        assert all(1 <= one.line <= one.location.file.line_count for one in findings)


def test_a_script_that_quotes_helm_does_not_hide_the_workflow():
    findings = check_text(with_step("withParam", json.dumps("{{=steps.a-b.id}} {{ .Values.name }}")))
    assert [one.rule for one in findings] == ["workflow-hyphenated-name"]
