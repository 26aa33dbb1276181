"""The rules on an Application's own fields, on directory sources and on Kustomize."""

from tests.advice.proof import ADDED, GONE, PROBE, VALUES, Proof, helm, renamed, source
from tests.builders import application, chart, chart_yaml, config_map, manifest

CHART = {"ConfigMap/chart": ADDED}
POD = manifest("Pod", "web", "spec:\n  containers:\n    - name: web\n      image: web-image")
GENERATE_PATHS = "argocd.argoproj.io/manifest-generate-paths"
DRAFT = {"m/a/draft.yaml": config_map("draft")}


def directory(text, files=None):
    return source(f"path: m\ndirectory:\n  {text}", files)


def built(text, files=None, block=""):
    return source(f"path: m{block}", {"m/kustomization.yaml": text} | (files or {}))


def remote(url):
    return {"app.yaml": application(f"repoURL: {url}\nchart: shop\ntargetRevision: 1.0.0")}


PROOFS = [
    Proof(
        "application-field-refused",
        helm("«values→valuesObject»:\n  size: 2", "size: 1"),
        then=CHART | {f"{VALUES}.size": 2},
    ),
    Proof(
        "application-field-unknown",
        helm("«valuesFiles→valueFiles»: [prod.yaml]", "size: 1", files={"prod.yaml": "size: 2\n"}),
        then={f"{VALUES}.size": 2},
    ),
    Proof(
        "application-invalid",
        source("path: m", cluster="name: in-cluster«\n  server: https://kubernetes.default.svc→»"),
        "keep one of the two",
        {PROBE: ADDED},
    ),
    Proof("dollar-dropped", helm("parameters: [{name: to, value: /«$→$$»1}]", "to: /"), then={f"{VALUES}.to": "/$1"}),
    Proof(
        "render-fails",
        helm(
            "parameters:\n- name: id\n  value: '123'«→\n  forceString: true»", "id: a", "k: x{{ trunc 2 .Values.id }}"
        ),
        "forceString: true",
        {PROBE: ADDED, f"{PROBE} data.k": "x12"},
    ),
    Proof(
        "render-fails",
        helm(data="k: '«{{ $labels.pod }}→{{`{{ $labels.pod }}`}}» at «{{ $value }}→{{`{{ $value }}`}}»'"),
        then={PROBE: ADDED, f"{PROBE} data.k": "{{ $labels.pod }} at {{ $value }}"},
    ),
    Proof(
        "render-fails",
        helm(data="k: '«{{inputs.parameters.text}}→{{`{{inputs.parameters.text}}`}}»'"),
        then={PROBE: ADDED, f"{PROBE} data.k": "{{inputs.parameters.text}}"},
    ),
    Proof("render-fails", helm(files={".helmignore": "*.md\n«!README.md\n→»"}), "remove this line", CHART),
    Proof("render-fails", helm(files={".helmignore": "«**/→»*.md\n"}), "leave ** out", CHART),
    Proof(
        "render-fails",
        built("resources: [probe.yaml]\n", {"m/probe.yaml": config_map(data="«k: u\n→»k: v")}),
        "write k once",
        {PROBE: ADDED, f"{PROBE} data.k": "v"},
    ),
    Proof(
        "render-fails",
        built(
            "resources: [probe.yaml]\nnameSuffix: -dev\npatches: [{path: patch.yaml}]\n",
            {"m/patch.yaml": config_map("«probe-dev→probe»", "k: w")},
        ),
        "name: probe ",
        {f"{PROBE}-dev": ADDED, f"{PROBE}-dev data.k": "w"},
    ),
    Proof(
        "render-fails",
        built(
            "resources: [probe.yaml]\n",
            {"m/probe.yaml": config_map().replace("name: probe", "«generateName: probe-→name: probe»")},
        ),
        then={PROBE: ADDED},
    ),
    Proof(
        "render-fails",
        built("«→resources: [probe.yaml]\n»", block="\nkustomize: {namePrefix: a-}"),
        "add a kustomization.yaml that lists the manifests",
        {"ConfigMap/a-probe": ADDED},
    ),
    Proof(
        "render-fails",
        built(
            "resources: [probe.yaml]\n"
            "patches: [{target: {kind: ConfigMap}, patch: '«[→- »{op: remove, path: /data}«]→»'}]"
        ),
        "put each operation on a line that starts with a dash",
        {PROBE: ADDED},
    ),
    Proof(
        "source-ignored",
        chart(values="size: 1\n")
        | {
            "app.yaml": application(
                "path: chart«→\nhelm: {values: 'size: 2'}»", "ref: own«\nhelm: {values: 'size: 2'}→»"
            )
        },
        "move the block to the source that has the chart",
        {f"{VALUES}.size": 2},
    ),
    Proof("source-invalid", source("path: «/m→m»"), "from the top of the repository", {PROBE: ADDED}),
    Proof(
        "source-invalid",
        chart(folder="charts/shop") | {"app.yaml": application("«chart→path»: charts/shop\ntargetRevision: HEAD")},
        "path: charts/shop",
        {"ConfigMap/shop": ADDED},
    ),
    Proof(
        "source-invalid",
        chart(folder="cache")
        | helm(
            data="k: v",
            more="dependencies: [{name: cache, version: 1.0.0, repository: file://../cache}]\n",
            files={".helmignore": "«*.tgz→/*.tgz»\n"},
        ),
        then={PROBE: ADDED, "ConfigMap/cache": ADDED},
    ),
    Proof(
        "source-invalid", remote("«oci://→»registry.example.com/team"), "without oci://", flags=("--argocd", "2.12.3")
    ),
    Proof("source-misaddressed", remote("«oci://registry.example.com/team→registry.example.com/team»")),
    Proof("source-misaddressed", remote("«oci://registry.example.com/team→oci://registry.example.com/team/shop»")),
    Proof(
        "source-overridden",
        helm(
            "parameters: [{name: host, value: b}]",
            "host: a\ntag: a",
            files={
                ".argocd-source.yaml": "helm:\n  parameters:\n  - {name: tag, value: c}\n"
                "«→  - {name: host, value: b}\n»"
            },
        ),
        "repeat the entries in .argocd-source.yaml",
        {f"{VALUES}.host": "b"},
    ),
    Proof(
        "variable-not-substituted",
        helm("«values: 'app: $ARGOCD_APP_NAME'→parameters: [{name: app, value: $ARGOCD_APP_NAME}]»", "app: a"),
        "parameter",
        {f"{VALUES}.app": "demo"},
    ),
    Proof(
        "wrong-source-type",
        chart(config_map(data="k: '{{ .Values.k }}'"), "k: v\n")
        | {"app.yaml": application("path: chart«\ndirectory: {recurse: true}→»")},
        "remove the directory block",
        {f"{PROBE} data.k": "v"},
    ),
    Proof(
        "wrong-source-type",
        helm() | renamed("chart/Chart.yml", "chart/Chart.yaml", chart_yaml("chart")) | {"chart/values.yaml": ""},
        "rename it to Chart.yaml",
        CHART,
    ),
    Proof(
        "directory-glob",
        directory("exclude: '{probe.yaml,« old.yaml→old.yaml»}'", {"m/old.yaml": config_map("old")}),
        then={"ConfigMap/old": GONE},
    ),
    Proof(
        "directory-glob",
        directory("recurse: true\n  exclude: '«draft.yaml,old.yaml→a/draft.yaml»'", DRAFT),
        then={"ConfigMap/draft": GONE},
    ),
    Proof(
        "directory-glob",
        directory(
            "recurse: true\n  include: '«pro*.yaml→{pro*.yaml,*/pro*.yaml}»'",
            DRAFT | {"m/a/prod.yaml": config_map("prod")},
        ),
        then={"ConfigMap/prod": ADDED},
    ),
    Proof(
        "manifest-invalid",
        source('path: m«→\ndirectory:\n  exclude: "settings.json"»', {"m/settings.json": "[1]"}),
        'directory.exclude: "settings.json"',
        {PROBE: ADDED},
    ),
    Proof(
        "manifest-invalid",
        chart(files={"values.schema.json": "{}"})
        | {"app.yaml": application("path: chart«\ndirectory:\n  recurse: true→»")},
        "remove the directory block",
        CHART,
    ),
    Proof(
        "manifest-invalid",
        directory('recurse: true«→\n  exclude: "web/*"»', chart(folder="m/web", values=None)),
        'directory.exclude: "web/*"',
        {PROBE: ADDED},
    ),
    Proof(
        "manifest-skipped",
        source("path: m", {"m/b.yaml": config_map("b").replace("kind", "«Kind→kind»")}),
        then={"ConfigMap/b": ADDED},
    ),
    Proof(
        "manifest-skipped",
        source("path: m", renamed("m/b.YAML", "m/b.yaml", config_map("b"))),
        "rename it to b.yaml",
        {"ConfigMap/b": ADDED},
    ),
    Proof(
        "kustomize-image-unmatched",
        built(
            "resources: [probe.yaml]\nimages: [{name: web-image, newName: example.com/web}]\n",
            {"m/probe.yaml": POD},
            "\nkustomize:\n  images:\n  - «example.com/web:2→web-image=example.com/web:2»",
        ),
        then={"Pod/web spec.containers.0.image": "example.com/web:2"},
    ),
    Proof(
        "kustomize-key-repeated",
        built("resources:\n- probe.yaml\n«resources:\n→»- b.yaml\n", {"m/b.yaml": config_map("b")}),
        "put all the items under one resources",
        {PROBE: ADDED},
    ),
    Proof(
        "kustomize-patch-unmatched",
        built(
            "resources: [probe.yaml]\nnamePrefix: a-\n"
            "patches:\n- target: {kind: ConfigMap, «name: a-probe→name: probe»}\n"
            "  patch: '- {op: add, path: /data/k, value: w}'\n"
        ),
        then={"ConfigMap/a-probe data.k": "w"},
    ),
    Proof(
        "kustomize-manifest-unlisted",
        built("resources:\n- probe.yaml\n«→- b.yaml\n»", {"m/b.yaml": config_map("b")}),
        "add  - b.yaml  under resources",
        {"ConfigMap/b": ADDED},
    ),
    Proof(
        "overlay-fails",
        {
            "m/probe.yaml": config_map(),
            "apps/app.yaml": application("path: m", to="default"),
            "apps/kustomization.yaml": "namespace: argocd\nresources:\n- app.yaml\n- «projcet→project».yaml\n",
            "apps/project.yaml": config_map("project"),
        },
        "correct the path",
    ),
    Proof(
        "application-repeated",
        source(
            "path: m", {"other/b.yaml": config_map("b"), "cache.yaml": application("path: other", name="«demo→cache»")}
        ),
        "rename one",
    ),
    Proof(
        "generate-paths-incomplete",
        helm("valueFiles: [/envs/a.yaml]", "size: 1", metadata=f"annotations: {{{GENERATE_PATHS}: '.«→;/envs»'}}")
        | {"envs/a.yaml": "size: 2\n"},
    ),
    Proof(
        "kustomize-chart-namespace",
        built("helmCharts:\n- name: shop\n«→  namespace: web\n»")
        | {"app.yaml": application("path: m", to="web"), "m/probe.yaml": ""}
        | chart(config_map(data="k: {{ .Release.Namespace }}"), "{}\n", "m/charts/shop")
        | {".preflight.toml": 'kustomize-options = "--enable-helm"\n'},
        "namespace: web",
        {f"{PROBE} data.k": "web"},
    ),
    Proof(
        "kustomize-name-not-followed",
        built(
            "resources: [probe.yaml, shop.yaml]\nnamePrefix: a-\n«→configurations: [names.yaml]\n»",
            {
                "m/shop.yaml": manifest("Shop", "web", "spec: {configMapName: probe}", api="example.com/v1"),
                "m/names.yaml": "«→nameReference:\n- kind: ConfigMap\n"
                "  fieldSpecs: [{kind: Shop, path: spec/configMapName}]\n»",
            },
        ),
        "path: spec/configMapName",
        {"Shop/a-web spec.configMapName": "a-probe"},
    ),
]
