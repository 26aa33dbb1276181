"""No ApplicationSet, however broken, ends in a traceback or a hang."""

import copy
import signal
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.argocd.applicationsets.actions import actions
from preflight.argocd.applicationsets.functions import KEYWORDS, functions
from preflight.argocd.applicationsets.translation import Untranslatable, translate
from preflight.argocd.releases import find_release
from preflight.rules.registry import run_rules
from tests.applicationsets.examples import CLUSTERS, FILES, examples
from tests.applicationsets.support import application_set, expanded
from tests.builders import write
from tests.harness.tools import program

PIECES = """{{ }} {{ }} {{- -}} ( ) | . .a .a.b $ $x := , " ` ' /* */ \\ 1 - if else end range with define template
    "x" normalize fromYaml lookup include é \0 <unknown> [ * ** { } : / .. #""".split()  # noqa: SIM905
texts = st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]), max_size=14).map("".join)
templates = texts | texts.map(lambda text: "{{" + text + "}}")
anything = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 10**7) | templates,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["list", "values", "path", "a"]), inner)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("repository"), FILES)


@contextmanager
def processor_seconds(limit):
    previous = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"still running after {limit} seconds"))
    signal.setitimer(signal.ITIMER_VIRTUAL, limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def places(value):
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, step
        if isinstance(item, dict | list):
            yield from places(item)


def judge(document, *arguments, **settings):
    expansion = expanded(document, *arguments, **settings)
    findings = list(run_rules("applicationsets", expansion))
    assert bool(expansion.failure) == any(finding.rule == "applicationset-fails" for finding in findings)
    assert all(1 <= finding.line <= finding.location.file.line_count for finding in findings)
    return expansion


@given(st.sampled_from([one for one in examples() if "goTemplateOptions" not in one["spec"]]), st.data())
def test_a_damaged_set_gets_a_verdict(folder, example, data):
    document = copy.deepcopy(example)
    parent, step = data.draw(st.sampled_from(list(places(document["spec"]))))
    parent[step] = data.draw(templates | anything if isinstance(parent[step], str) else anything)
    judge(document, folder, version=data.draw(st.sampled_from(["2.8", "3.4", "3.5"])), secrets=CLUSTERS)


@pytest.mark.real
@given(templates)
def test_helm_gives_a_verdict_on_any_template(text):
    document = application_set("set", [{"list": {"elements": [{"a": {"b": "c"}}]}}], shows=[text], goTemplate=True)
    assert judge(document, helm=program("helm")).gap is None


@given(templates)
def test_no_function_of_helms_gets_through(text):
    allowed = functions(find_release())
    try:
        translation = translate(text, allowed, "zero", "t:")
    except Untranslatable:
        return
    names = {word.text for action in actions(translation.text) for word in action.terms if word.kind == "name"}
    assert names <= allowed | KEYWORDS | ({"include"} if "normalize" in text or "fromYaml" in text else set())


@pytest.mark.parametrize("go", [False, True])
@pytest.mark.parametrize("piece", ["{{", "{{ (", '{{ "', "{{/*", "{{ if .a }}", "{{a}}", "{{ .a }}\n", " ", "{{ .b }}"])
def test_long_runs_finish(go, piece):
    generators = [{"list": {"elements": [{"a": "x"}]}}, {"plugin": {"configMapRef": {"name": "a"}}}]
    with processor_seconds(20):
        judge(application_set("set", generators, goTemplate=go, templatePatch="{{ .a }}" + piece * 5_000))
