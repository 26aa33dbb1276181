"""The rules on Helm sources."""

from tests.advice.proof import ADDED, GONE, PROBE, VALUES, Proof, helm
from tests.builders import chart, config_map

K = f"{PROBE} data.k"
LIMITS = "limits: {cpu: 1, memory: 1}"
SUBCHART = chart(config_map("cache", "size: '{{ .Values.size }}'"), "size: 1\n", "chart/charts/cache")


def parameter(name, value, values, more=""):
    return helm(f"parameters:\n- name: {name}\n  value: {value}{more}", values)


def parent(entry, values):
    return SUBCHART | helm(values=values, data="k: v", more=f"dependencies:\n- name: cache\n  {entry}\n")


def files(listed, values="size: 1", **texts):
    return helm(f"valueFiles: [{listed}]", values, files={f"{name}.yaml": f"{text}\n" for name, text in texts.items()})


PROOFS = [
    Proof(
        "braces-evaluated",
        helm(data="k: 'is «{{ .Status }}→{{`{{ .Status }}`}}»'"),
        then={K: "is {{ .Status }}"},
    ),
    Proof("braces-evaluated", helm(values="size: 2", data="k: 'x{{ «.size→.Values.size» }}'"), then={K: "x2"}),
    Proof(
        "empty-map-ignored",
        files("a.yaml", "selector: {zone: a}\nsize: 1", a="selector: «{}→null»"),
        then={f"{VALUES}.selector.zone": GONE},
    ),
    Proof(
        "file-helmignored",
        helm(files={".helmignore": "«secret*→/secret*»\n", "templates/secrets.yaml": config_map("secrets")}),
        then={"ConfigMap/secrets": ADDED},
    ),
    Proof(
        "file-helmignored",
        helm(data='k: x{{ .Files.Get "files/a.txt" }}', files={".helmignore": "«*.txt→/*.txt»\n", "files/a.txt": "y"}),
        then={K: "xy"},
    ),
    Proof(
        "inline-values-ignored",
        helm("«values: 'a: 2'\n→»valuesObject: {b: 2«→, a: 2»}", "a: 1\nb: 1"),
        "move every key into one of the two fields",
        {f"{VALUES}.a": 2},
    ),
    Proof(
        "lookup-finds-nothing",
        helm(values="domain: a", data='k: x{{ «(lookup "v1" "ConfigMap" "a" "b").data→.Values.domain» }}'),
        "take the data from values",
        {K: "xa"},
    ),
    Proof(
        "null-default",
        files("a.yaml", f"{LIMITS}\nsize: 1", a="size: 2\n«limits:→»"),
        "remove the key to keep the defaults",
        {f"{VALUES}.limits.cpu": 1, f"{VALUES}.limits.memory": 1},
    ),
    Proof(
        "null-lost",
        helm("«valuesObject:→values: |»\n  limits: {cpu: null}", LIMITS),
        "put the null in helm.values",
    ),
    Proof(
        "output-varies",
        helm(values="token: a", data="k: {{ «randAlpha 12→.Values.token» }}"),
        "supply the value from the values",
        {K: "a"},
    ),
    Proof(
        "parameter-overlap",
        helm("parameters: [«{name: size, value: '2'}, →»{name: size, value: '3'}]", "size: 1"),
        "remove one",
    ),
    Proof(
        "parameter-syntax",
        helm(
            "parameters: [{name: «annotations.example.com/a→annotations.example\\.com/a», value: web}]",
            "annotations: {}",
            'k: x{{ index .Values.annotations "example.com/a" }}',
        ),
        then={K: "xweb"},
    ),
    Proof(
        "parameter-type",
        parameter("debug", "'false'", "debug: true", "«\n  forceString: true→»"),
        "remove forceString",
        {f"{VALUES}.debug": False},
    ),
    Proof(
        "release-context",
        helm(values="migrate: true", data="k: '{{ «.Release.IsUpgrade→.Values.migrate» }}'"),
        "value",
        {K: "true"},
    ),
    Proof(
        "subchart-not-disabled",
        parent("version: 1.0.0«→\n  condition: cache.enabled»", "cache: {enabled: false}"),
        "condition: cache.enabled",
        {"ConfigMap/cache": GONE},
    ),
    Proof(
        "subchart-stale",
        parent("alias: store\n  «version: 2.0.0→version: 1.0.0»", "store: {size: 2}"),
        then={"ConfigMap/cache data.size": "2"},
    ),
    Proof(
        "subchart-stale",
        parent("version: 2.0.0\n  repository: file://../cache", "{}")
        | {path: f"«{text}→»" for path, text in SUBCHART.items()}
        | chart(config_map("cache", "size: new"), folder="cache", version="2.0.0"),
        "delete charts/cache",
        {"ConfigMap/cache data.size": "new"},
    ),
    Proof(
        "value-file-is-default",
        files("a.yaml«, values.yaml→»", a="size: 2"),
        "remove this entry",
        {f"{VALUES}.size": 2},
    ),
    Proof(
        "value-file-missing",
        files("«env/a.yaml→/env/a.yaml»") | {"env/a.yaml": "size: 2\n"},
        then={"ConfigMap/chart": ADDED, f"{VALUES}.size": 2},
    ),
    Proof(
        "value-file-repeated",
        files("«a.yaml, →»b.yaml, a.yaml", a="size: 2", b="size: 3"),
        "list the file once, at its last position",
        {f"{VALUES}.size": 2},
    ),
    Proof(
        "value-not-read",
        parent("version: 1.0.0\n  alias: queryCache", "«qeuryCache→queryCache»: {size: 2}"),
        then={"ConfigMap/cache data.size": "2"},
    ),
    Proof(
        "value-not-read",
        parent("version: 1.0.0", "«size: 2→cache: {size: 2}»"),
        "move it to cache.size",
        {"ConfigMap/cache data.size": "2"},
    ),
    Proof(
        "value-overridden",
        helm("valueFiles: [a.yaml]«\nvalues: 'size: 3'→»", "size: 1", files={"a.yaml": "size: 2\n"}),
        "keep each key in one place",
        {f"{VALUES}.size": 2},
    ),
    Proof(
        "value-quoted-false",
        helm("valuesObject: {debug: «'false'→false»}", "debug: true", "k: x{{ if .Values.debug }}y{{ end }}"),
        then={K: "x"},
    ),
    Proof(
        "value-reprinted",
        helm('valuesObject: {country: «NO→"NO"»}', "country: SE", "k: '{{ .Values.country }}'"),
        "put it in quotes",
        {K: "NO"},
    ),
]
