"""Another tool's {{ }} in a chart. ` #<` marks the line at fault."""

import pytest

from tests.builders import application, chart, config_map, write_marked
from tests.rules.checking import run

pytestmark = pytest.mark.real
THROUGH_TPL = "text: {{ tpl .Values.text . | quote }}"


def template(data, values="size: 1\napps: [{name: a}]\n"):
    return chart(config_map(data=data), values) | {"app.yaml": application("path: chart")}


def given(text, data=THROUGH_TPL):
    source = f"path: chart\nhelm:\n  valuesObject:\n    text: {text}"
    return chart(config_map(data=data), "text: none\n") | {"app.yaml": application(source)}


FAULTS = {
    "an alert's label": ("render-fails", template("a: '{{ $labels.pod }} is down' #<"), "{{`{{ $labels.pod }}`}}"),
    "an alert's value": ("render-fails", template("a: '{{ $value | humanize }}' #<"), "{{`{{ $value | humanize }}`}}"),
    "a legend": ("render-fails", template("a: '{{instance}}' #<"), "{{`{{instance}}`}}"),
    "a step with a dash": ("render-fails", template("a: '{{steps.a-b.ip}}' #<"), "{{`{{steps.a-b.ip}}`}}"),
    "an expression": ("render-fails", template("a: '{{=item + 1}}' #<"), "{{`{{=item + 1}}`}}"),
    "a tag with no quotes": ("render-fails", template("a: {{item}} #<"), "put the value in quotes"),
    "a nested field": ("render-fails", template("a: '{{ .CommonLabels.job }}' #<"), "{{`{{ .CommonLabels.job }}`}}"),
    "a block for Vault": (
        "render-fails",
        template("""a: '{{ with secret "db" }}{{ .Data.key }}{{ end }}' #<"""),
        '{{`{{ with secret "db" }}{{ .Data.key }}{{ end }}`}}',
    ),
    "a misspelt function": ("render-fails", template("a: {{ toYml .Values.size }} #<"), "what the error names"),
    "values in lower case": ("render-fails", template("a: '{{ .values.size }}' #<"), "write .Values.size"),
    "no dot": ("render-fails", template("a: '{{ Values.size }}' #<"), "write .Values.size"),
    "a label through tpl": ("render-fails", given("'{{ $labels.pod }}' #<"), "{{`{{ $labels.pod }}`}}"),
    "a secret's key": ("braces-evaluated", template("a: 'x{{ .password }}' #<"), "{{`{{ .password }}`}}"),
    "no .Values": ("braces-evaluated", template("a: 'x{{ .size }}' #<"), "write .Values.size"),
    "a loop over alerts": (
        "braces-evaluated",
        template("a: 'x{{ range .Alerts }}{{ .Status }}{{ end }}' #<"),
        "{{`{{ range .Alerts }}{{ .Status }}{{ end }}`}}",
    ),
    "in a loop of Helm's": (
        "braces-evaluated",
        template("{{- range .Values.apps }}\n{{ .name }}: 'x{{ .Status }}' #<\n{{- end }}"),
        "{{`{{ .Status }}`}}",
    ),
    "a field through tpl": ("braces-evaluated", given("'is {{ .Status }}' #<"), "{{`{{ .Status }}`}}"),
}
SOUND = {
    "escaped": template("""a: '{{`{{ .Status }}`}} {{ "{{" }} $labels.pod }}'"""),
    "a branch that is not taken": template("a: b\n{{- if .Values.off }}\nc: '{{ .Status }}'\n{{- end }}"),
    "a key added to the context": template("""{{- $_ := set . "team" "a" }}\na: '{{ .team }}'"""),
    "a default": template("""a: '{{ .team | default "a" }}'"""),
    "a value that is only copied": given("'is {{ .Status }}'", "text: {{ .Values.text | quote }}"),
    "tpl with a context of its own": given("'{{ .who }}'", """text: {{ tpl .Values.text (dict "who" "a") | quote }}"""),
}


@pytest.mark.parametrize(("rule", "files", "fix"), FAULTS.values(), ids=FAULTS)
def test_the_braces_are_found_on_their_line(rule, files, fix, tmp_path):
    [place] = write_marked(tmp_path, files)
    [found] = run(tmp_path)["findings"]
    assert (found["rule"], f"{found['path']}:{found['line']}") == (rule, place)
    assert fix in found["fix"]


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_braces_that_do_what_was_meant_are_left_alone(files, tmp_path):
    write_marked(tmp_path, files)
    assert [found for found in run(tmp_path)["findings"] if found["severity"] != "note"] == []
