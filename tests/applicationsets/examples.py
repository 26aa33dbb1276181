"""ApplicationSets, good and bad, and the repository and clusters that they read. The real controller judges them."""

from tests.applicationsets.support import SPEC, application_set
from tests.builders import REPO_URL

FILES = {
    "apps/one/config.json": '{"app": "one", "size": 1000000, "tags": ["a", "b"], "db": {"port": 5432, "tls": null}}',
    "apps/one/deep/config.json": '{"app": "deep"}',
    "apps/Two_b/config.json": '\ufeff{"app": "two", "size": 1.10}\r\n',
    "apps/config.json": '{"app": "top"}',
    "apps/.hidden/config.json": '{"app": "hidden"}',
    "envs/list.yaml": "- {app: a, on: yes}\n- {app: b, path: mine}\n",
    "envs/many.yml": "app: first\nregions: [{region: eu}, {region: us}]\n---\napp: second\n",
    "odd/empty.yaml": "# nothing\n",
    "odd/none.yaml": "[]\n",
    "odd/broken.yaml": "a: [\n",
    "odd/words.yaml": "- a\n- b\n",
    "root.yaml": "app: root\n",
}
PLUGIN_ANSWER = [{"app": "p1", "count": 3, "nested": {"key": "value"}}, {"app": "p2", "count": 4}]


def _cluster(name, labels, annotations):
    labels = labels | {"argocd.argoproj.io/secret-type": "cluster"}
    data = {"name": name, "server": f"https://{name.lower().replace('_', '-')}.example.com", "config": "{}"}
    metadata = {"name": labels["env"], "labels": labels, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


CLUSTERS = [
    _cluster("Prod_1", {"env": "prod", "tier": "1"}, {"owner": "é\u2028x"}),
    _cluster("dev", {"env": "dev"}, {}),
]


def listed(*elements, **fields):
    return {"list": {"elements": list(elements), **fields}}


def git(kind, *paths, **fields):
    items = [{"path": path[1:], "exclude": True} if path[:1] == "!" else {"path": path} for path in paths]
    return {"git": {"repoURL": REPO_URL, "revision": "HEAD", kind: items, **fields}}


def matrix(*generators):
    return {"matrix": {"generators": list(generators)}}


def merge(keys, *generators):
    return {"merge": {"mergeKeys": keys, "generators": list(generators)}}


def labelled(**labels):
    return {"selector": {"matchLabels": labels}}


def expression(key, operator, *values):
    return {"selector": {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}}


_ELEMENT = {"s": "Some_Text.v1", "n": 1000000, "f": 1.5, "b": False, "z": None, "m": {"k": "v"}, "l": ["x", "y"]}
_EXPRESSIONS = """
{{ .s }} {{ .n }} {{ .f }} {{ .b }} {{ .z }} {{ .m }} {{ .l }} {{ $.m.k }}
{{ .absent }}
{{ .absent.deeper.still }}
{{ .m.absent | default "d" }} {{ default "d" .absent }}
{{ .z.deeper }}
{{ .s.deeper }}
{{ .absent | upper }}
{{ if .absent }}a{{ else if .m.k }}b{{ else }}c{{ end }}
{{ if and .b .absent }}a{{ end }}{{ or .s .absent }}
{{ range $i, $x := .l }}{{ $i }}={{ $x }},{{ . }},{{ $.s }};{{ end }}
{{ with .m }}{{ .k }}{{ .s }}{{ end }}
{{ $m := .m }}{{ $m.k }}{{ $m = dict }}{{ $m.k }}
{{ (dict "a" (dict "b" 1)).a.b }} {{ (.m).k }} {{ ((.m).no).more }}
{{ index . "absent" }} {{ index .m "k" }} {{ dig "m" "no" "d" . }} {{ hasKey . "s" }}
{{ normalize .s }} {{ .s | normalize | upper }} {{ printf "%s!" (normalize "-É_x-") }}
{{ normalize .n }}
{{ normalize .absent }}
{{ slugify .s }} {{ .s | slugify 7 }} {{ slugify 9 .s }} {{ slugify 3 .s }} {{ slugify 5 false .s }} {{ slugify 0 .s }}
{{ toYaml . }}|{{ toJson .m }}|{{ toYaml .absent }}
{{ (fromYaml "a: {b: 1}").a.b }} {{ "[1, x]" | fromYamlArray | last }}
{{ fromYaml "a: [" }}
{{ fromYamlArray "a: b" }}
{{ fromJson "[1]" }} {{ fromJson "{" }} {{ (fromJson `{"a":2}`).a }}
{{ (semver "1.2.3").Minor }} {{ $v := semver "1.0.0" }}{{ $v.Compare (semver "2.0.0") }} {{ (split "." .s)._1 }}
{{ define "x" }}<{{ .k }}>{{ end }}{{ template "x" .m }}{{ block "y" . }}{{ .s }}{{ end }}
{{ template "normalize" .l }}
a {{- /* {{ }} */ -}} b {{- " c" -}} d {{ `{{ .Release.Name }}` }} {{ "}}" }} {{ '"' }} {{ -1 }} {{ 1.5e3 }}
{{ fail "on purpose" }}
{{ required "x" .s }}
{{ include "x" . }}
{{ tpl .s . }}
{{ lookup "v1" "Secret" "" "" }}
{{ env "HOME" }}
{{ getHostByName "localhost" }}
{{ s }}
{{ .s
{{ if .s }}
{{ end }}
{{ .m.k-x }}
{{ .l[0] }}
{{ }}
{{ $undefined }}
{{ eq .n 1000000 }}
{{ eq .absent "a" }} {{ .absent | quote }} {{ print .absent }} {{ not .absent }} {{ empty .absent }}
{{ len .absent }}
{{ range .absent }}x{{ else }}none{{ end }}{{ range until 3 }}{{ if eq . 1 }}{{ break }}{{ end }}{{ . }}{{ end }}
{{ sha512sum .s | trunc 8 }}
""".strip().split("\n")

_PATH = ["{{path}} {{path.basename}} {{path.basenameNormalized}} {{path[0]}} {{path[1]}} {{path.filenameNormalized}}"]
_ALL = ["{{ toJson . }}"]
_AB = listed({"app": "a", "env": "dev"}, {"app": "b", "env": "prod"})
_PLUGIN = {"plugin": {"configMapRef": {"name": "plugin"}, "values": {"from": "x"}}}
_HELM = {
    "valuesObject": {"a": {"b": 1, "gone": None}, "l": [None, "{{ .app }}"], "{{ .env }}": "key"},
    "valueFiles": ["a"],
}
_OWN = {"metadata": {"labels": {"own": "{{app}}"}}, "spec": SPEC | {"source": {"repoURL": "", "targetRevision": "own"}}}

_PLAIN = {
    "list": ([listed({"app": "a", "values": {"x": "y"}})], "{{ app }}",
             ["{{values.x}} {{no}} {{.app}} {{}} {{{app}}}"]),
    "list-number": ([listed({"app": 1})],),
    "list-nested": ([listed({"app": {"a": "b"}})],),
    "list-values-text": ([listed({"values": "a"})],),
    "list-of-text": ([listed("a")],),
    "list-empty-element": ([listed({})], "x", ["{{a}}"]),
    "list-yaml": ([listed(elementsYaml="- {app: a, n: 1, m: {k: v}}")], "{{app}}", ["{{n}} {{m.k}}"]),
    "list-yaml-map": ([listed(elementsYaml="a: b")],),
    "unclosed": ([_AB], "{{app}}", ["{{app}} {{env"]),
    "unclosed-alone": ([_AB], "{{app}}", ["{{app\n}}"]),
    "duplicates": ([_AB],),
    "bad-name": ([_AB], "{{app}}_{{no}}"),
    "two-kinds": ([listed({"app": "x"}) | git("files", "root.yaml")], "{{app}}"),
    "no-kind": ([{}],),
    "own-template": ([listed({"app": "a"}, template=_OWN), listed({"app": "b"})], "{{app}}"),
    "folders": ([git("directories", "apps/*", "apps/*/*", "!apps/one")], "{{path.basenameNormalized}}", _PATH),
    "folders-stars": ([git("directories", "**", "./apps/*", "apps/*/", "{apps}/*", "[")], "{{path.basename}}"),
    "folders-prefix": ([git("directories", "envs", pathParamPrefix="p", values={"v": "{{p.path}}"})], "x",
                       ["{{values.v}}"]),
    "files": ([git("files", "apps/*/config.json")], "{{app}}", [*_PATH, "{{size}} {{tags.1}} {{db.tls}} {{db}}"]),
    "files-stars": ([git("files", "apps/**/config.json", "**/root.yaml")], "{{app}}"),
    "files-exclude": ([git("files", "apps/**", "!apps/one/*")], "{{app}}"),
    "files-braces": ([git("files", "envs/*.{yaml,yml}", "./root.yaml")], "{{app}}", [*_PATH, "{{true}}"]),
    "files-folder": ([git("files", "envs")], "{{app}}", _PATH),
    "files-class": ([git("files", "apps/[^o]??_b/c*", "apps/o*e")], "{{app}}"),
    "files-glob": ([git("files", ":(glob)apps/*/config.json")], "{{app}}"),
    "files-absolute": ([git("files", "/root.yaml")], "{{app}}"),
    **{f"files-{name}": ([git("files", f"odd/{name}.yaml")],) for name in ("empty", "none", "broken", "words")},
    "git-nothing": ([git("files")],),
    "clusters": ([{"clusters": {"values": {"v": "{{name}}"}}}], "{{nameNormalized}}",
                 ["{{server}} {{project}} {{metadata.labels.env}} {{metadata.annotations.owner}} {{values.v}}"]),
    "clusters-selected": ([{"clusters": expression("tier", "DoesNotExist")}], "{{name}}"),
    "clusters-operator": ([{"clusters": expression("env", "in", "dev")}],),
    "selector": ([_AB | expression("env", "NotIn", "dev")], "{{app}}"),
    "selector-operator": ([_AB | expression("env", "Equals", "dev")],),
    "matrix": ([matrix(git("directories", "apps/o*"), git("files", "{{path}}/deep/*.json", pathParamPrefix="f"))],
               "{{app}}", ["{{path}} {{f.path}}"]),
    "matrix-clash": ([matrix(git("directories", "envs"), git("directories", "odd"))],),
    "matrix-three": ([matrix(_AB, _AB, _AB)],),
    "matrix-one": ([matrix(_AB)],),
    "matrix-values": ([matrix(_AB, {"clusters": labelled(env="{{env}}") | {"values": {"v": "{{app}}-{{name}}"}}})],
                      "{{app}}", ["{{values.v}}"]),
    "matrix-selector": ([matrix(_AB, listed({"x": "dev"}, {"x": "prod"}) | labelled(x="{{env}}"))], "{{app}}-{{x}}"),
    "matrix-nested": ([matrix(listed({"x": "x"}), matrix(_AB | labelled(env="dev"), listed({"y": "{{x}}{{app}}"})))],
                      "{{y}}"),
    "matrix-nested-case": ([matrix(matrix({"List": {"Elements": [{"x": "x"}], "no": 1}}, _AB), listed({"y": "y"}))],
                           "{{app}}"),
    "matrix-too-deep": ([matrix(_AB, matrix(_AB, matrix(_AB, _AB)))],),
    "merge": ([merge(["app"], _AB, listed({"app": "b", "env": "", "x": "y"}, {"app": "c"}))], "{{app}}",
              ["{{env}}{{x}}"]),
    "merge-twice": ([merge(["absent"], _AB, _AB)],),
    "merge-no-keys": ([merge([], _AB, _AB)],),
    "plugin": ([_PLUGIN], "{{app}}", ["{{count}} {{nested.key}} {{values.from}}"]),
}  # fmt: skip

_GO = {
    "folders": ([git("directories", "apps/*")], "{{ .path.basenameNormalized }}",
                [*_ALL, "{{ typeOf .path.segments }}"]),
    "files": ([git("files", "apps/*/config.json", "envs/*", pathParamPrefix="p")], "{{ .app }}", _ALL),
    "files-path": ([git("files", "envs/list.yaml", "root.yaml", values={"v": "{{ .path.filename | upper }}"})],
                   "{{ .app }}", _ALL),
    "clusters": ([{"clusters": {}}], "{{ .nameNormalized }}", [*_ALL, "{{ .metadata.labels.tier }}"]),
    "clusters-index": ([{"clusters": labelled(env="dev")}], "x", ['[{{ index .metadata.labels "no" }}]']),
    "clusters-has-key": ([{"clusters": labelled(env="dev")}], "x", ['{{ hasKey .metadata.labels "env" }}']),
    "clusters-dig": ([{"clusters": labelled(env="dev")}], "x", ['{{ dig "metadata" "labels" "env" "" . }}']),
    "clusters-flat": ([{"clusters": labelled(env="prod") | {"flatList": True, "values": {"a": "b"}}}], "x", _ALL),
    "clusters-post-selector": ([{"clusters": {}} | labelled(**{"metadata.labels.env": "dev"})], "{{ .name }}"),
    "elements-yaml": ([matrix(git("files", "envs/many.yml"), listed(elementsYaml="{{ .regions | toJson }}"))],
                      "{{ .region }}", _ALL),
    "matrix-deep": ([matrix(listed({"m": {"a": 1}, "e": "", "z": None, "s": {"a": 1}, "t": 1, "l": [1]}),
                            listed({"m": {"a": 2, "b": 2}, "e": "x", "z": "x", "s": 1, "t": {"a": 1}, "l": [2, 3]}))],
                    "x", _ALL),
    "matrix-paths": ([matrix(git("directories", "envs"), git("files", "root.yaml"))], "x", _ALL),
    "matrix-values": ([matrix(_AB, git("directories", "envs", values={"v": "{{ .app }} {{ .path.path }}"}))],
                      "{{ .app }}", _ALL),
    "merge-values": ([merge(["server"], {"clusters": {"values": {"a": "1", "b": "1"}}},
                            {"clusters": labelled(env="dev") | {"values": {"b": "2"}}})], "{{ .nameNormalized }}",
                     [*_ALL, "{{ typeOf .values }}"]),
    "merge-into-list": ([merge(["name"], listed({"name": "dev", "values": {"b": 1}}),
                               {"clusters": {"values": {"a": "1"}}})], "x", [*_ALL, "{{ typeOf .values }}"]),
    "project": ([git("files", "root.yaml")], "x", [], {"project": '{{ "default" }}'}),
    "merge-deep": ([merge(["k"], listed({"k": 1, "m": {"a": 1}, "e": "x", "l": [1], "z": 1}),
                          listed({"k": 1, "m": {"b": 2}, "e": "", "l": [], "z": None}))], "x", _ALL),
    "merge-nested-key": ([merge(["path.basename"], git("directories", "*"), _AB)],),
    "selector-nested": ([listed({"m": {"k": 1}, "app": "a"}, {"m": {"k": 2}, "app": "b"}) | labelled(**{"m.k": "2"})],
                        "{{ .app }}"),
    "values-object": ([_AB], "{{ .app }}", [], {"source": SPEC["source"] | {"helm": _HELM}}),
    "plugin": ([_PLUGIN], "{{ .app }}", ["{{ add .count 1 }} {{ .nested.key }} {{ .values.from }}"]),
}  # fmt: skip

_PATCHES = {
    "branches": 'spec:\n{{- if eq .env "prod" }}\n  syncPolicy: {automated: {prune: true}}\n{{- end }}\n  info: []',
    "empty": "{{ if false }}a{{ end }}",
    "emptied": "spec:\n  source:\n{{ if false }}a{{ end }}",
    "project": "spec: {project: other}",
    "lists": "metadata: {finalizers: [a.b/c], labels: {x: z}}\nspec: {source: {helm: {valueFiles: [b]}}}",
    "deletes": "spec: {source: {helm: null}, destination: {namespace: null}}",
    "values-new": "spec: {source: {helm: {valuesObject: {new: {x: 1, gone: null}}}}}",
    "values-deep": "spec: {source: {helm: {valuesObject: {a: {c: 2}}}}}",
    "values-list": "spec: {source: {helm: {valuesObject: {l: [1]}}}}",
    "replace": "spec: {source: {helm: {$patch: replace, releaseName: r}}}",
    "unknown": "spec: {sourze: {a: b}, source: {TargetRevision: x}}",
    "json": '{"metadata": {"labels": {"env": "{{ .env }}"}}}',
    "number": "metadata: {labels: {x: 1}}",
    "quoted-bool": 'spec: {syncPolicy: {automated: {prune: "true"}}}',
    "broken": "spec:\n  a: b\n c: d",
    "text": "words",
}


_LOCAL = {"name": "in-cluster", "values": {"b": "2"}}
PANICS = [
    application_set("option", [_AB], "{{ .app }}", goTemplate=True, goTemplateOptions=["missingkey=fail"]),
    application_set("maps", [merge(["name"], {"clusters": {"values": {"a": "1"}}}, listed(_LOCAL))], goTemplate=True),
]


def examples():
    for name, arguments in _PLAIN.items():
        yield application_set(f"plain-{name}", *arguments)
    for name, arguments in _GO.items():
        yield application_set(f"go-{name}", *arguments, goTemplate=True)
    for name, patch in _PATCHES.items():
        yield application_set(f"patch-{name}", *_GO["values-object"], goTemplate=True, templatePatch=patch)
    for mode, count in (("default", None), ("error", 14), ("zero", 7)):
        options = {"goTemplate": True, "goTemplateOptions": [f"missingkey={mode}"]}
        for number, text in enumerate(_EXPRESSIONS[:count]):
            yield application_set(f"{mode}-{number}", [listed(_ELEMENT)], "x", [text], **options)
        yield application_set(
            f"{mode}-label", [{"clusters": labelled(env="dev")}], "x", ["{{ .metadata.labels.no }}"], **options
        )
    yield application_set("preserves", [_AB], "{{app}}", syncPolicy={"preserveResourcesOnDeletion": True})
