"""The rules on ApplicationSets."""

from tests.advice.proof import ADDED, GONE, VALUES, Proof
from tests.builders import REPO_URL, application, argo, chart, config_map, indented

GO = "goTemplate: true"
STRICT = f"{GO}\ngoTemplateOptions: [missingkey=error]"
FOLDERS = {f"apps/{name}/object.yaml": config_map(name) for name in ("cart", "till")}
BOTH = {"ConfigMap/cart": ADDED, "ConfigMap/till": ADDED}
CHART = chart(values="size: 1\n")


def fleet(generator, source, *spec, name="shop", more=""):
    body = f"project: default\ndestination: {{name: in-cluster, namespace: default}}\nsource:\n  repoURL: {REPO_URL}\n"
    template = f"template:\n  metadata:\n    name: {name}\n  spec:\n{indented(body + indented(source, 2) + more, 4)}"
    return argo("ApplicationSet", "fleet", f"generators:\n- {generator}", template, *spec)


def listing(elements):
    return f"list:\n    elements: [{elements}]"


def git(entries):
    return f"git:\n    repoURL: {REPO_URL}\n    revision: HEAD\n    {entries}"


def of_chart(elements, options, *spec):
    return CHART | {"set.yaml": fleet(listing(elements), f"path: chart\nhelm:\n{indented(options, 2)}", *spec)}


def of_folders(generator, path, *spec, **more):
    return FOLDERS | {"set.yaml": fleet(generator, f"path: {path}", *spec, **more)}


SERVICES = listing("{service: {name: till, folder: till}}, {service: {name: cart}}")
EACH = {"path": "'{{path}}'", "name": "'{{path.basename}}'"}
PROOFS = [
    Proof(
        "application-field-null",
        of_chart("{a: b}", "«valuesObject:→values: |»\n  size: null\n  more: 1"),
        "put the null in the helm.values string",
        {f"{VALUES}.size": GONE},
    ),
    Proof(
        "applicationset-duplicate-name",
        of_folders(listing("{app: cart}, {app: till}"), "'apps/{{app}}'", name="'shop«→-{{app}}»'"),
        "put a parameter that differs in the name, such as `app`",
        {"ConfigMap/till": ADDED},
    ),
    Proof(
        "applicationset-fails",
        of_folders(listing("{app: cart}"), "'apps/«{{app}}→{{ .app }}»'", GO),
        then={"ConfigMap/cart": ADDED},
    ),
    Proof(
        "applicationset-fails",
        of_folders(
            SERVICES,
            """'apps/{{ «.service.folder→dig "service" "folder" "" .» | default "cart" }}'""",
            STRICT,
            name="'{{ .service.name }}'",
        ),
        then=BOTH,
    ),
    Proof(
        "applicationset-fails",
        of_folders(
            SERVICES,
            '"apps/{{ default .service.name «.service.folder→(dig `service` `folder` `` .)» }}"',
            STRICT,
            name="'{{ .service.name }}'",
        ),
        then=BOTH,
    ),
    Proof(
        "applicationset-fails",
        of_folders(
            git("directories: [{path: apps/cart}]\n    values: {a: b}"),
            """'apps/{{ «.values.folder→index .values "folder"» | default "cart" }}'""",
            STRICT,
        ),
        then={"ConfigMap/cart": ADDED},
    ),
    Proof(
        "applicationset-field-ignored",
        of_folders(git("directories: [{path: apps/*}, {path: apps/till, «excluded→exclude»: true}]"), **EACH),
        then={"ConfigMap/till": GONE},
    ),
    Proof(
        "applicationset-in-chart",
        FOLDERS
        | chart(fleet(listing("{app: cart}"), "path: apps/cart", GO, name="'a«{{ .app }}→{{ `{{ .app }}` }}»'"))
        | {"app.yaml": application("path: chart")},
        then={"ApplicationSet/fleet spec.template.metadata.name": "a{{ .app }}"},
    ),
    Proof(
        "applicationset-no-match",
        of_folders(listing("{env: production}") + "\n  selector: {matchLabels: {env: «prod→production»}}", "apps/cart"),
        then={"ConfigMap/cart": ADDED},
    ),
    Proof(
        "applicationset-patch-removes",
        of_folders(
            listing("{auto: false}"),
            "apps/cart",
            GO,
            "templatePatch: |\n«→  {{- if .auto }}\n»  spec:\n    syncPolicy:\n«    {{- if .auto }}\n→»"
            "      automated: {}\n  {{- end }}",
            more="syncPolicy: {syncOptions: [CreateNamespace=true]}",
        ),
        "move the key inside the condition",
    ),
    Proof(
        "applicationset-patch-removes",
        of_chart(
            "{a: b}",
            "parameters: [{name: size, value: '2'}]",
            GO,
            "templatePatch: |\n  spec: {source: {helm: {parameters: "
            "[«→{name: size, value: '2', forceString: false}, »{name: more, value: a}]}}}",
        ),
        "repeat the template's entries in the patch",
        {f"{VALUES}.size": 2},
    ),
    Proof(
        "applicationset-path",
        of_folders(git("files: [{path: '«apps/*/app.yaml→:(glob)apps/*/app.yaml»'}]"), **EACH)
        | {f"apps/{path}/app.yaml": "a: b\n" for path in ("cart", "cart/old")}
        | {"apps/cart/old/a.yaml": config_map("old"), ".preflight.toml": '[severity]\nmanifest-skipped = "off"\n'},
        then={"ConfigMap/old": GONE},
    ),
    Proof(
        "applicationset-unresolved",
        of_chart("{a: b}", "valuesObject: {size: '«{{ .Release.Name }}→{{ `{{ .Release.Name }}` }}»'}", GO),
        then={f"{VALUES}.size": "{{ .Release.Name }}"},
    ),
    Proof(
        "applicationset-unstable",
        of_chart("{a: b}", "valuesObject: {size: '{{ «randAlpha 8→.a | sha256sum | trunc 8» }}'}", GO),
        "derive the value from a parameter, with sha256sum",
        {f"{VALUES}.size": "3e23e816"},
    ),
    Proof(
        "applicationset-value-changed",
        of_chart('{version: «1.10→"1.10"»}', "valuesObject: {size: '{{ .version }}'}", GO),
        "put the value in quotes",
        {f"{VALUES}.size": "1.10"},
    ),
    Proof(
        "applicationset-step-missing",
        of_folders(
            listing("{a: b}"),
            "apps/cart",
            "strategy:\n  type: RollingSync\n  rollingSync:\n    steps:\n"
            "    - matchExpressions: [{key: env, operator: In, values: [«'prod-*'→prod-east»]}]",
            name="shop\n    labels: {env: prod-east}",
        ),
        "list each value in full",
    ),
]
