import re

from hypothesis import given
from hypothesis import strategies as st

from preflight.helm.chart import Chart
from preflight.helm.templates import Templates, actions, value_paths
from preflight.model.files import SourceFile

LOOKUP = re.compile(r"\blookup\b")


def lines_of_lookups(main, helpers=""):
    texts = {"templates/main.yaml": main, "templates/_helpers.tpl": helpers}
    chart = Chart({path: SourceFile(path, text.encode()) for path, text in texts.items()})
    templates = Templates(chart)
    found = templates.mentions(LOOKUP, templates.reached_from([chart.files["templates/main.yaml"]]))
    return [(mention.file.path.rpartition("/")[2], mention.location().line) for mention in found]


def test_text_strings_and_comments_hold_no_calls():
    main = 'lookup\r\n{{ "}} lookup" }} {{/* }} lookup */}} {{ `é lookup` }}\r\n{{ \'"\' | lookup }}'
    assert lines_of_lookups(main) == [("main.yaml", 3)]


def test_only_the_helpers_that_are_included_count():
    helpers = """{{ define "a" }}{{ if 1 }}{{ end }}{{ include "b" . }}{{ end }}
        {{- define "b" -}}{{ lookup }}{{ template "a" }}{{- end }}
        {{ define "c" }}{{ lookup }}{{ end }}"""
    assert lines_of_lookups('{{ include "a" . }}', helpers) == [("_helpers.tpl", 2)]


def test_handing_on_all_values_is_the_empty_path():
    assert value_paths("$.Values.a.b (.Values.c).d .ValuesOf") == {("a", "b"), ("c",)}
    assert value_paths('index .Values "a"') == {()}


@given(st.lists(st.sampled_from(["{{", "}}", '"', "`", "'", "/*", "*/", "\\", "\n", "end", 'define "a"', " "])))
def test_an_action_knows_where_its_text_is(pieces):
    text = "".join(pieces)
    for action in actions(text):
        assert text.startswith(action.text + "}}", action.start)
        assert len(action.code) == len(action.text)
    assert lines_of_lookups(text) == []
