"""Each fault is a finding on the line marked `# <-`, and its look-alikes are quiet."""

import textwrap

import pytest

from preflight.rules.registry import run_rules
from tests.applicationsets.examples import CLUSTERS, FILES
from tests.applicationsets.support import expanded, node_of
from tests.builders import write
from tests.harness.tools import program

pytestmark = pytest.mark.real

LIST = "- list: {elements: [{app: a, env: dev}, {app: b, env: prod}]}"
GO = "goTemplate: true"
MORE_FILES = {"groups/one/app/a.yaml": "", "charts/web/Chart.yaml": "", "charts/web/templates/a.yaml": ""}


def text_of(generators=LIST, source="", fields="", name=None):
    name = name or ("'{{ .app }}'" if GO in fields else "'{{app}}'")
    head = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: demo}\nspec:\n"
    template = f"template:\n  metadata:\n    name: {name}\n  spec:\n    project: default\n    destination: {{name: a}}"
    source = textwrap.indent(f"repoURL: a\n{source}", " " * 6)
    return head + textwrap.indent(f"{fields}\ngenerators:\n{generators}\n{template}\n    source:\n{source}\n", "  ")


def values(*lines):
    return "helm:\n  values: |\n" + textwrap.indent("\n".join(lines), "    ")


def git(kind, *items):
    return f"- git:\n    repoURL: a\n    revision: HEAD\n    {kind}:\n" + "\n".join(f"    - {item}" for item in items)


def folders(*items):
    return text_of(git("directories", *items), name="'{{path}}'")


def nested(kind, *generators):
    keys = "    mergeKeys: [app]\n" if kind == "merge" else ""
    return f"- {kind}:\n{keys}    generators:\n" + textwrap.indent("\n".join(generators), "    ")


def element(*lines):
    return "- list:\n    elements:\n    - app: a\n" + textwrap.indent("\n".join(lines), "      ")


def patch(*lines):
    return f"{GO}\ntemplatePatch: |\n" + textwrap.indent("\n".join(lines), "  ")


STRICT = f"{GO}\ngoTemplateOptions: [missingkey=error]"
CLUSTER = {"name": "'{{ .nameNormalized }}'", "generators": "- clusters: {}"}
PULL_REQUESTS = "- pullRequest: {github: {owner: a, repo: b}}"
PLUGIN = "- plugin: {configMapRef: {name: a}}"

FAULTS = [
    ("fails", "error", ".env", text_of(fields=GO, source="path: '{{env}}' # <-")),
    ("fails", "error", "escape", text_of(fields=GO, source=values("a: {{ .app }}", "b: {{ $labels.job }} # <-"))),
    ("fails", "error", "Helm's", text_of(fields=GO, source=values("a: {{ .app }}", 'b: {{ include "a" . }} # <-'))),
    ("fails", "error", "`no`", text_of(fields=STRICT, source=values("a: {{ upper\n .app }}", "b: {{ .no }} # <-"))),
    ("fails", "error", "index", text_of(fields=GO, source="path: '{{ .my-key }}' # <-")),
    ("fails", "error", "index", text_of(**CLUSTER, fields=GO, source="path: '{{ get .metadata.labels `a` }}' # <-")),
    ("fails", "error", "quotes", text_of(element("replicas: 2 # <-"))),
    ("fails", "error", "templatePatch", text_of(source="directory:\n  recurse: '{{deep}}' # <-")),
    ("fails", "error", "", text_of(source="path: {a: b} # <-")),
    ("fails", "error", "", text_of(fields=patch("spec:", "{{- if true }}", "  info: 1 # <-", "{{- end }}"))),
    ("fails", "error", "`brnch`", text_of(PULL_REQUESTS, "path: '{{ .brnch }}' # <-", STRICT, "'{{ .number }}'")),
    ("fails", "error", "", text_of(PLUGIN, values("a: {{ .x | upper }}", "b: {{ if .y }} # <-"), GO)),
    ("duplicate-name", "error", "`app`", text_of(name="same # <-")),
    ("field-ignored", "warning", "goTemplate", text_of(fields="gotemplate: true # <-")),
    ("field-ignored", "warning", "valueFiles", text_of(source="helm:\n  valuesFiles: [a] # <-")),
    ("field-ignored", "warning", "`spec`", text_of(fields=patch("{{ if true }}", "syncPolicy: {} # <-", "{{ end }}"))),
    ("field-ignored", "warning", "", text_of(fields=patch("spec:", "  project: other # <-"))),
    ("patch-removes", "warning", "condition", text_of(fields=patch("spec: # <-", "{{ if .no }}  a: b{{ end }}"))),
    ("patch-removes", "warning", "repeat", text_of(
        source="helm: {valueFiles: [a]}", fields=patch("spec:", "  source:", "    helm: {valueFiles: [b]} # <-"))),
    ("unresolved", "warning", "escape", text_of(fields=GO, source=values("a: {{ .app }}", "b: {{ .Values.b }} # <-"))),
    ("unresolved", "warning", "escape", text_of(fields=GO, source=values("b: {{ .Release.Name | quote }} # <-"))),
    ("unresolved", "warning", "escape", text_of(PLUGIN, values("b: {{ .Release.Name }} # <-"), GO)),
    ("unresolved", "warning", "escape", text_of(fields=GO, source=values("b: '{{ .CommonLabels.job }}' # <-"))),
    ("unresolved", "warning", "`env`", text_of(fields=GO, source="path: '{{ .envs }}' # <-")),
    ("unresolved", "warning", "`branch`", text_of(PULL_REQUESTS, "path: '{{brnch}}' # <-", name="'{{number}}'")),
    ("unresolved", "warning", "goTemplate", text_of(source=values("a: '{{ .env }}' # <-"))),
    ("unresolved", "warning", "goTemplate", text_of(source=values("a: '{{ env | upper }}' # <-"))),
    ("unresolved", "warning", "", text_of(source="path: '{{region}}' # <-")),
    ("unresolved", "warning", "all of them", text_of(f"{LIST}\n- list: {{elements: [{{app: c}}]}}",
                                                     values("a: '{{env}}' # <-"))),
    ("unresolved", "note", "", text_of(source=values("legend: '{{instance}}' # <-"))),
    ("value-changed", "warning", "quotes", text_of(element("v: 1.10 # <-"), "targetRevision: '{{ .v }}'", GO)),
    ("value-changed", "warning", "quotes", text_of(element("n1: 123456789012 # <-"), values("a: x{{ .n1 }}"), GO)),
    ("value-changed", "warning", "quotes", text_of(element("country: no # <-"), "path: '{{ .country }}'", GO)),
    ("value-changed", "warning", "quotes", text_of(element("v: '1.10'"), values("tag: {{v}} # <-"))),
    ("value-changed", "warning", "toJson", text_of(element("m: {a: b}"), values("a: {{ .m }} # <-"), GO)),
    ("value-changed", "warning", ".path.path",
     text_of(git("files", "path: root.yaml"), "path: '{{ .path }}' # <-", GO)),
    ("path", "warning", ":(glob)", text_of(git("files", "path: apps/*/config.json # <-"))),
    ("path", "warning", "own", text_of(git("files", "path: apps/**/config.json # <-"))),
    ("path", "warning", ".yaml", text_of(git("files", "path: root.yml # <-"))),
    ("path", "warning", "write apps/*", folders("path: ./apps/* # <-")),
    ("path", "warning", "depth", folders("path: groups/** # <-")),
    ("path", "warning", "own", folders("path: '{apps,envs}' # <-")),
    ("path", "warning", "write apps/one", folders("path: apps/*", "{path: one, exclude: true} # <-")),
    ("path", "warning", "write envs", folders("path: '*'", "{path: envs/*, exclude: true} # <-")),
    ("path", "warning", "", folders("path: nowhere/* # <-")),
    ("path", "note", "", folders("path: apps/*", "path: later/* # <-")),
    ("no-match", "warning", "dev, prod", text_of(f"{LIST}\n  selector:\n    matchLabels:\n      env: live # <-")),
    ("no-match", "warning", "`prod`", text_of("- clusters: {selector: {matchLabels: {env: Prod}}} # <-")),
    ("no-match", "note", "", text_of("- clusters: {selector: {matchLabels: {enable: 'true'}}} # <-")),
    ("no-match", "warning", "", text_of(nested("merge", LIST, "- list:\n    elements:\n    - app: c # <-"))),
    ("no-match", "note", "", text_of("- list: {elements: []} # <-")),
    ("unstable", "warning", "", text_of(fields=GO, source=values("a: {{ randAlpha 3 }} # <-"))),
]  # fmt: skip

FINE = [
    text_of(source=values("host: '{{ .Release.Name }}'", "text: '{{ $labels.env }} {{ end }}'", "env: {{env}}")),
    text_of(fields=GO, source=values("a: {{ `{{ .Release.Name }}` }}", "b: {{ .no | default 1 }}", "# {{ .no }}")),
    text_of(fields=GO, source=values("{{ if .no }}a: {{ .no }}{{ end }}")),
    text_of(element("cpu: 0.50", "size: 1000000", "up: yes"),
            values("a: {{ .cpu }}", "b: {{ .size }}", "c: {{ .up }}"), GO),
    text_of(element("v: '1.10'"), values("tag: '{{v}}'")),
    text_of(PLUGIN, values("a: {{ .x | upper }}", "{{ $b := .b }}{{ range $b }}c: {{ .c }}{{ end }}"), STRICT),
    text_of(source="helm: {valueFiles: [a]}",
            fields=patch("{{ if eq .app `a` }}spec: {source: {helm: {valueFiles: [b]}}}{{ end }}")),
    text_of(nested("merge", LIST, "- list: {elements: [{app: b, env: test}]}"), "path: '{{env}}'"),
    folders("path: charts/**"),
    text_of(git("files", "path: apps/**.json")),
]  # fmt: skip


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("repository"), FILES | MORE_FILES)

    def run(text, **settings):
        expansion = expanded(text, folder, program("helm"), cluster_secrets=tuple(map(node_of, CLUSTERS)), **settings)
        return list(run_rules("applicationsets", expansion))

    return run


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "windows"])
@pytest.mark.parametrize(("rule", "severity", "advice", "text"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_fault(findings, saved, rule, severity, advice, text):
    line = text[: text.index("# <-")].count("\n") + 1
    found = findings(saved(text))
    assert [(one.rule, one.severity, one.line) for one in found] == [(f"applicationset-{rule}", severity, line)]
    assert advice in (found[0].fix or "")


@pytest.mark.parametrize("text", FINE, ids=range(len(FINE)))
def test_fine(findings, text):
    assert findings(text) == []


def test_a_fault_in_a_generators_file_is_on_its_line(findings):
    [broken] = findings(text_of(git("files", "path: odd/words.yaml")))
    assert (broken.severity, broken.path, broken.line) == ("error", "odd/words.yaml", 1)
    [shadowed] = findings(text_of(git("files", "path: envs/list.yaml"), "path: '{{path}}'"))
    assert (shadowed.rule, shadowed.path, shadowed.line) == ("applicationset-value-changed", "envs/list.yaml", 2)


def test_a_null_in_a_generators_file_is_printed_by_go(findings):
    [null] = findings(text_of(git("files", "path: apps/one/config.json"), values("tls: {{db.tls}}")))
    assert (null.path, null.message.rpartition(" ")[2]) == ("apps/one/config.json", "<nil>")


def test_a_path_that_fails_is_one_error(findings):
    assert [one.rule for one in findings(text_of(git("files", "path: /root.yaml")))] == ["applicationset-fails"]


def test_new_globbing_matches_what_it_seems_to(findings):
    assert findings(text_of(git("files", "path: apps/*/config.json")), new_git_file_globbing=True) == []


def test_what_needs_a_later_release(findings):
    [flat] = findings(text_of("- clusters: {flatList: true}", name="'{{nameNormalized}}'"), version="2.12.3")
    [slug] = findings(text_of(fields=GO, name="'{{ slugify .app }}'"), version="2.9")
    assert (flat.fix, slug.fix) == ("`flatList` needs Argo CD 2.14 or later", "`slugify` needs a later Argo CD")
