"""Further forms of the faults in corpus/cases/, and their harmless neighbours. ` #<` marks the line at fault."""

from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from tests.builders import REPO_URL, application, chart, config_map, indented, write_marked
from tests.rules.checking import needs_programs, run


class Variant(NamedTuple):
    expected: str
    """Severity and rule. Empty where there must be no error and no warning."""
    sources: str | tuple[str, ...]
    files: dict[str, str]
    fix: str = ""
    release: str = "3.4.3"


def helm(text):
    return f"path: chart\nhelm:\n{indented(text, 2)}"


def parameter(name, value):
    return helm(f"parameters:\n- name: {name}\n  value: {value}")


def directory(text):
    return f"path: m\ndirectory:\n{indented(text, 2)}"


def printing(data, values="{}", **options):
    return chart(config_map(data=data), values=values, **options)


def wrapper(values, dependency="{name: db, version: 1.0.0}"):
    files = chart(values=values, more=f"dependencies: [{dependency}]\n")
    del files["chart/templates/object.yaml"]
    return files | printing("size: '{{ .Values.size }}'", "size: 1", folder="chart/charts/db")


def hooked(annotation, kind="ConfigMap"):
    return chart(config_map(metadata=f"annotations:\n  {annotation}").replace("ConfigMap", kind))


PROD = helm("valueFiles: [../prod.yaml]")
IMAGE = printing("tag: {{ .Values.image.tag }}", "image:\n  tag: v1")
ANNOTATED = chart(
    config_map(metadata="annotations:{{ toYaml .Values.annotations | nindent 4 }}"), values="annotations: {}"
)
TREE = {f"m/{name}.yaml": config_map(name.replace("/", "-")) for name in ("web", "old", "sub/db")}
SCHEMA = {"chart/values.schema.json": '{"properties": {"tag": {"type": "string"}}}'}
SECRET = "token: {{ randAlphaNum 9 }}"
TWO_FILES = printing('a: {{ required "a" .Values.a }}{{ required "b" .Values.b }}') | {
    "chart/e/a.yaml": "a: x",
    "b.yaml": "b: z",
}
SWITCHED = "{name: db, version: 1.0.0, condition: db.enabled}"
QUOTED = "a: {{ .Values.a | quote }}"
READS_GLOBAL = wrapper("{}") | printing("a: x{{ (.Values.global).env }}", folder="chart/charts/db")
POD = chart(
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
    "spec:\n  template:\n    metadata:\n      annotations: {{ toJson .Values.podAnnotations }}\n"
)

VARIANTS = {
    "path names a file": Variant("error source-invalid", "path: m/web.yaml #<", TREE, "directory.include"),
    "two tools": Variant(
        "error source-invalid", "path: m\nhelm: {releaseName: a}\ndirectory: {recurse: true} #<", TREE
    ),
    "helm block and no chart": Variant(
        "error source-invalid", "path: m\nhelm: {releaseName: a} #<", TREE, "point path"
    ),
    "unknown ref": Variant(
        "error value-file-missing", (helm("valueFiles: [$value/p.yaml] #<"), "ref: values"), chart(), "ref"
    ),
    "ref in a single source": Variant(
        "error value-file-missing", helm("valueFiles: [$v/p.yaml] #<"), chart(), "ref: v"
    ),
    "file name in another case": Variant(
        "error value-file-missing", helm("valueFiles: [Prod.yaml] #<"), chart() | {"chart/prod.yaml": ""}, "prod.yaml"
    ),
    "value file glob too early": Variant(
        "error value-file-missing", helm("valueFiles: ['v*.yaml'] #<"), chart(), "list each", "3.1.9"
    ),
    "value file glob without match": Variant("error value-file-missing", helm("valueFiles: ['x*.yaml'] #<"), chart()),
    "value file outside": Variant("error value-file-missing", helm("valueFiles: [../../p.yaml] #<"), chart(), "$ref"),
    "file parameter missing": Variant(
        "error value-file-missing", helm("fileParameters:\n- name: a\n  path: a.txt #<"), chart()
    ),
    "ignored glob too early": Variant(
        "warning value-file-missing",
        helm("ignoreMissingValueFiles: true\nvalueFiles: ['v*.yaml'] #<"),
        chart(),
        "list each",
        "3.1.9",
    ),
    "optional file": Variant(
        "",
        helm("ignoreMissingValueFiles: true\nvalueFiles: [base.yaml, values-us.yaml]"),
        chart() | {"chart/base.yaml": "", "chart/values-eu.yaml": ""},
    ),
    "value file that does not parse": Variant("error helm-rejects-file", PROD, chart() | {"prod.yaml": "a: b: c #<\n"}),
    "inline values that do not parse": Variant("error render-fails", helm("values: |\n  a: 1\n  b: c: d #<"), chart()),
    "braces in a parameter": Variant("error render-fails", parameter("a", "'{{ .x }}' #<"), chart(), "helm.values"),
    "open brace in a parameter": Variant("error render-fails", parameter("a", "'{x' #<"), chart(), "helm.values"),
    "bad index": Variant("error render-fails", parameter("a[x] #<", "b"), chart()),
    "parameter through a string": Variant(
        "error render-fails", helm("values: 'a: x'\nparameters:\n- name: a.b #<\n  value: c"), chart()
    ),
    "dots in an annotation": Variant(
        "error render-fails", parameter("annotations.example.com/a #<", "b"), ANNOTATED, r"example\.com/a"
    ),
    "schema and parameter": Variant("error render-fails", parameter("tag", "'12' #<"), chart() | SCHEMA, "forceString"),
    "schema and file": Variant("error render-fails", PROD, chart() | SCHEMA | {"prod.yaml": "a: 1\ntag: 12 #<\n"}),
    "string for a map": Variant("error render-fails", PROD, IMAGE | {"prod.yaml": "image: web #<\n"}),
    "map deleted": Variant("error render-fails", PROD, IMAGE | {"prod.yaml": "a: 1\nimage: null #<\n"}),
    "required": Variant("error render-fails", "path: chart", printing('a: {{ required "a" .Values.a }} #<')),
    "field of a lookup": Variant(
        "error render-fails", "path: chart", printing('a: {{ (lookup "v1" "Secret" "a" "b").data.x }} #<'), "empty"
    ),
    "release name": Variant("error render-fails", helm("releaseName: Shop_1 #<"), chart(), "releaseName"),
    "kustomization misses a file": Variant(
        "error render-fails", "path: m", {"m/kustomization.yaml": "resources:\n- gone.yaml #<\n"}
    ),
    "number in an annotation": Variant(
        "error output-rejected", PROD, ANNOTATED | {"prod.yaml": "annotations:\n  a: b\n  port: 80 #<\n"}, "quote"
    ),
    "number from another key": Variant(
        "error output-rejected",
        PROD,
        chart(config_map(metadata="annotations:\n  a: {{ .Values.port }}"), values="port: x")
        | {"prod.yaml": "b: 1\nport: 80 #<\n"},
    ),
    "number in a plain manifest": Variant(
        "error output-rejected", "path: m", {"m/a.yaml": config_map(metadata="annotations:\n  a: 1 #<")}
    ),
    "document with no kind": Variant(
        "error output-rejected", "path: chart", chart(f"{config_map()}---\nstray: text #<\n")
    ),
    "second document with no kind": Variant(
        "error manifest-invalid", "path: m", {"m/a.yaml": f"{config_map()}---\napiVersion: v1\nKind: Secret #<\n"}
    ),
    "stray JSON": Variant("error sync-fails", "path: m", TREE | {"m/a.json": '{"theme": "dark"} #<\n'}, "exclude"),
    "number in a label": Variant(
        "error sync-fails", "path: m", {"m/a.yaml": config_map(metadata="labels:\n  a: 1 #<")}
    ),
    "null label": Variant("warning sync-fails", "path: m", {"m/a.yaml": config_map(metadata="labels:\n  a: #<")}),
    "no apiVersion": Variant(
        "error sync-fails", "path: m", {"m/a.yaml": config_map().replace("apiVersion: v1", "apiversion: v1 #<")}
    ),
    "generateName": Variant(
        "error sync-fails",
        "path: m",
        {"m/a.yaml": config_map("x- #<").replace("name:", "generateName:")},
    ),
    "numbered value files": Variant(
        "warning value-overridden",
        helm("valueFiles: ['v/*.yaml'] #<"),
        chart() | {"chart/v/2-a.yaml": "a: 2", "chart/v/10-b.yaml": "a: 10"},
    ),
    "template named as a partial": Variant(
        "warning manifest-skipped",
        "path: chart",
        chart() | {"chart/templates/_db.yaml": config_map("db").replace("v1", "v1 #<")},
    ),
    "plus sign": Variant("warning parameter-type", parameter("phone", "'+4412' #<"), chart(), "forceString"),
    "lookup in a published chart": Variant(
        "",
        "path: chart",
        printing('a: {{ lookup "v1" "Pod" "" "" | toJson | quote }}', more="home: https://example.com"),
    ),
    "hash in a parameter": Variant("warning dollar-dropped", parameter("a", "$2a$10$abc #<"), chart(), "$$"),
    "misspelt build variable": Variant(
        "warning dollar-dropped", parameter("a", "$ARGOCD_APP_NAM #<"), chart(), "$ARGOCD_APP_NAME"
    ),
    "escaped and build variables": Variant("", parameter("a", "$$x-${ARGOCD_APP_NAME}-5$"), chart()),
    "parameter twice": Variant(
        "warning parameter-overlap", helm("parameters:\n- {name: a, value: x} #<\n- {name: a, value: z}"), chart()
    ),
    "items of one list": Variant(
        "", helm("parameters:\n- {name: 'a[0]', value: x}\n- {name: 'a[1]', value: z}"), chart(values="a: [q]")
    ),
    "index leaves a hole": Variant("warning parameter-overlap", parameter("a[1] #<", "x"), chart(values="a: [p, q]")),
    "brackets for a list": Variant(
        "warning parameter-syntax", parameter("a", "'[x,z]' #<"), chart(values="a: []"), "{a,b}"
    ),
    "empty braces": Variant("warning parameter-syntax", parameter("a", "'{}' #<"), chart(values="a: []")),
    "dot for an index": Variant("warning parameter-syntax", parameter("a.0 #<", "x"), chart(values="a: [p]"), "a[0]"),
    "escaped dots and commas": Variant("", parameter(r"annotations.example\.com/a", r"x\,z"), ANNOTATED),
    "no for false": Variant("warning parameter-type", parameter("a", "'no' #<"), chart(values="a: true")),
    "empty valuesObject": Variant(
        "warning inline-values-ignored", helm("values: 'a: 1' #<\nvaluesObject: {}"), chart()
    ),
    "override sets a revision": Variant(
        "warning source-overridden", "path: chart", chart() | {"chart/.argocd-source.yaml": "targetRevision: v2 #<\n"}
    ),
    "override replaces value files": Variant(
        "warning source-overridden",
        helm("valueFiles: [a.yaml] #<"),
        chart() | {"chart/.argocd-source.yaml": "helm: {valueFiles: [b.yaml]}", "chart/a.yaml": "", "chart/b.yaml": ""},
    ),
    "key one level too high": Variant(
        "warning value-not-read", PROD, IMAGE | {"prod.yaml": "tag: v2 #<\n"}, "image.tag"
    ),
    "typo beside the listed defaults": Variant(
        "warning value-not-read", helm("valueFiles: [values.yaml]\nvalues: 'tag: v2' #<"), IMAGE, "image.tag"
    ),
    "keys run together": Variant("warning value-not-read", parameter("imageTag #<", "v2"), IMAGE, "image.tag"),
    "unknown key in a known map": Variant(
        "warning value-not-read", PROD, IMAGE | {"prod.yaml": "image:\n  version: v2 #<\n"}
    ),
    "nested under the chart's name": Variant(
        "warning value-not-read", PROD, IMAGE | {"prod.yaml": "chart: #<\n  image: {tag: v2}\n"}, "up one level"
    ),
    "name for alias": Variant(
        "warning value-not-read",
        PROD,
        wrapper("{}", "{name: db, version: 1.0.0, alias: main}") | {"prod.yaml": "db: #<\n  size: 2\n"},
        "main",
    ),
    "typo under a subchart": Variant("warning value-not-read", "path: chart", wrapper("db:\n  Size: 2 #<"), "db.size"),
    "condition and global": Variant(
        "",
        "path: chart",
        wrapper("use: true\nglobal: {a: 1}\ndb: {size: 2}", "{name: db, version: 1.0.0, condition: use}"),
    ),
    "file shared with other charts": Variant("", PROD, IMAGE | {"prod.yaml": "domain: a\nimage: {tag: v2}\n"}),
    "anchor": Variant("", helm("values: |\n  x: &tag v2\n  image: {tag: *tag}"), IMAGE),
    "comma for braces": Variant("warning directory-glob", directory("exclude: web.yaml,old.yaml #<"), TREE, "{web"),
    "dot and slash": Variant("warning directory-glob", directory("exclude: ./old.yaml #<"), TREE, "'old.yaml'"),
    "path of the source repeated": Variant("warning directory-glob", directory("include: m/*.yaml #<"), TREE),
    "name of a deeper file": Variant("warning directory-glob", directory("recurse: true\nexclude: db.yaml #<"), TREE),
    "include without recurse": Variant("warning directory-glob", directory("include: sub/*.yaml #<"), TREE, "recurse"),
    "globs that work": Variant("", directory("recurse: true\ninclude: '*.yaml'\nexclude: '{old.yaml,sub/*}'"), TREE),
    "skip marker in a string": Variant(
        "warning manifest-skipped", "path: m", {"m/a.yaml": config_map(data="a: +argocd:skip-file-rendering #<")}
    ),
    "no kind at all": Variant(
        "warning manifest-skipped", "path: m", {"m/a.yaml": "apiVersion: v1 #<\nmetadata:\n  name: a\n"}
    ),
    "files that are no manifests": Variant("", "path: m", TREE | {"m/README": "text", "m/notes.yaml": "a: 1\n"}),
    "misnamed kustomization": Variant(
        "warning wrong-source-type", "path: m", TREE | {"m/kustomize.yaml": "resources: [web.yaml] #<\n"}
    ),
    "templates and no Chart.yaml": Variant(
        "warning wrong-source-type", "path: m #<", {"m/templates/a.yaml": config_map(data="a: {{ .Values.a }}")}
    ),
    "pre-delete too early": Variant(
        "warning hook-differs", "path: chart", hooked("helm.sh/hook: pre-delete #<"), release="3.1.9"
    ),
    "pre-delete": Variant("", "path: chart", hooked("helm.sh/hook: pre-delete")),
    "claim as a hook": Variant(
        "warning hook-differs", "path: chart", hooked("helm.sh/hook: pre-install #<", "PersistentVolumeClaim")
    ),
    "wave": Variant("warning hook-differs", "path: chart", hooked("argocd.argoproj.io/sync-wave: '1.5' #<")),
    "random value in a helper": Variant(
        "warning output-varies",
        "path: chart",
        printing('a: {{ include "id" . }}')
        | {"chart/templates/_h.tpl": '{{ define "id" -}}\n{{ uuidv4 }} #<\n{{- end }}'},
    ),
    "time since a date": Variant(
        "warning output-varies", "path: chart", printing('a: {{ ago (toDate "2006" "2020") | quote }} #<')
    ),
    "random value unused": Variant("", "path: chart", printing("a: {{ .Values.a | default (randAlpha 5) }}", "a: x")),
    "random value in a test": Variant(
        "", "path: chart", chart(config_map(data=SECRET, metadata="annotations: {helm.sh/hook: test}"))
    ),
    "two files in an entry": Variant("", helm("valueFiles: ['e/a.yaml,../b.yaml,-']"), TWO_FILES),
    "two files in an entry, on 2.12": Variant("", helm("valueFiles: ['e/a.yaml,../b.yaml']"), TWO_FILES, "", "2.12.3"),
    "a space after the comma": Variant(
        "error value-file-missing", helm("valueFiles: ['e/a.yaml, ../b.yaml'] #<"), TWO_FILES, "each file"
    ),
    "a ref after the comma": Variant(
        "error value-file-missing", (helm("valueFiles: ['$v/b.yaml,$v/b.yaml'] #<"), "ref: v"), TWO_FILES, "each file"
    ),
    "two files in an optional entry": Variant(
        "warning value-file-missing",
        helm("ignoreMissingValueFiles: true\nvalueFiles: ['e/a.yaml,../b.yaml'] #<"),
        TWO_FILES | chart(),
    ),
    "a quote in a file's name": Variant(
        "error value-file-missing", helm("""valueFiles: ['a"b.yaml'] #<"""), chart() | {'chart/a"b.yaml': ""}
    ),
    "a key twice in a manifest": Variant(
        "warning manifest-key-repeated", "path: m", {"m/a.yaml": config_map() + "data: #<\n  other: v\n"}
    ),
    "a key twice in a template": Variant("warning manifest-key-repeated", "path: chart", printing("a: x\na: z #<")),
    "a key twice with no loss": Variant("", "path: chart", printing("a: x\na: x")),
    "a value overrides a printed key": Variant(
        "", helm("values: 'more: {a: z}'"), printing("a: x\n{{ toYaml .Values.more }}")
    ),
    "a loop with no separator": Variant(
        "warning manifest-key-repeated",
        "path: chart",
        chart('{{ range list "a" "b" }}\n' + config_map("{{ . }}").replace("v1", "v1 #<") + "{{ end }}"),
        "---",
    ),
    "quoted false in a scope": Variant(
        "warning value-quoted-false",
        helm("valuesObject:\n  web: {public: 'false'} #<"),
        printing("a: x{{ with .Values.web }}{{ if .public }}z{{ end }}{{ end }}"),
    ),
    "quoted false that is only printed": Variant(
        "",
        helm("valuesObject: {a: 'false'}"),
        printing("a: {{ toJson .Values | quote }}\nb: x{{ toJson .Values | sha256sum }}", "a: true"),
    ),
    "quoted false as a condition": Variant(
        "warning value-quoted-false", helm("valuesObject:\n  db: {enabled: 'false'} #<"), wrapper("{}", SWITCHED)
    ),
    "quoted false in a wrapper": Variant(
        "warning value-quoted-false", "path: chart", wrapper("db: {enabled: 'false'} #<", SWITCHED)
    ),
    "Norway": Variant("warning value-reprinted", helm("values: |\n  a: NO #<"), printing(QUOTED, "a: SE")),
    "no for a switch": Variant("", helm("values: 'a: no'"), printing(QUOTED, "a: true")),
    "octal": Variant("warning value-reprinted", helm("valuesObject:\n  a: 0123 #<"), printing(QUOTED, "a: x")),
    "a version": Variant("warning value-reprinted", helm("values: |\n  a: 1.10 #<"), printing(QUOTED, "a: x")),
    "a large number that stays one": Variant(
        "", helm("values: 'a: 10000000'"), printing('a: "{{ int64 .Values.a }}"\nb: {{ .Values.a }}', "a: 1")
    ),
    "a mode beside the same digits": Variant(
        "", helm("values: 'a: 0644'"), printing('a: {{ .Values.a }}\nb: "420"', "a: 1")
    ),
    "a global misspelt": Variant(
        "warning value-not-read", helm("valuesObject:\n  global: {evn: b} #<"), READS_GLOBAL, "global.env"
    ),
    "globals for other charts": Variant("", helm("valuesObject:\n  global: {env: b, region: c}"), READS_GLOBAL),
    "a number for a name": Variant("error sync-fails", "path: m", {"m/a.yaml": config_map("2024 #<")}, "quote"),
    "dots in a pod's annotation": Variant(
        "error sync-fails", parameter("podAnnotations.example.com/path #<", "/m"), POD, r"example\.com/path"
    ),
    "replicas of nothing": Variant(
        "error render-fails",
        "path: m\nkustomize:\n  namePrefix: a-\n  replicas:\n  - {name: nope, count: 2} #<",
        TREE | {"m/kustomization.yaml": "resources: [web.yaml]\n"},
        "Deployment",
    ),
    "words that are no calls": Variant("", "path: chart", printing('a: {{ "lookup now" }} {{/* randAlpha 5 */}}now')),
}


def judged(variant, folder):
    """The report, once its findings are seen to be the expected ones."""
    text = application(*([variant.sources] if isinstance(variant.sources, str) else variant.sources))
    marked = write_marked(folder, {"app.yaml": text, **variant.files})
    report = run(folder, release=variant.release)
    raised = [found for found in report["findings"] if found["severity"] != "note"]
    assert [f"{found['severity']} {found['rule']}" for found in raised] == [variant.expected] * bool(variant.expected)
    assert {f"{found['path']}:{found['line']}" for found in raised} == marked
    assert all(variant.fix in (found["fix"] or "") for found in raised)
    return report


@pytest.mark.parametrize("name", [name for name, variant in VARIANTS.items() if not needs_programs(variant.files)])
def test_the_fault_of_a_directory_source_is_found_with_no_program(name, tmp_path):
    assert judged(VARIANTS[name], tmp_path)["applications"]


@pytest.mark.real
@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_the_fault_is_found_and_the_status_is_the_real_one(variant, tmp_path, repo_server):
    report, server = judged(variant, tmp_path), repo_server(variant.release)
    real = server.render(YAML(typ="safe").load(tmp_path / "app.yaml"), {REPO_URL: server.commit(tmp_path)})
    assert [found["status"] == "ok" for found in report["applications"]] == [real.ok], real.error
