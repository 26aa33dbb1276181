"""The rules on values files."""

from tests.advice.proof import ADDED, GONE, PROBE, VALUES, Proof, helm, source
from tests.builders import MARKED, application, chart, config_map

WHY = "  # quoted so that Argo CD skips this file"


def given(text):
    """A chart that prints its values gets this file."""
    return helm("valueFiles: [/values-a.yaml]", "kept: 1") | {"values-a.yaml": f"{text}\n"}


def values(**fields):
    return {f"{VALUES}.{path.replace('_', '.')}": value for path, value in fields.items()}


PROOFS = [
    Proof(
        "argocd-rejects-file",
        {"values.yaml": config_map(metadata='annotations: {port: «9090→"9090"»}')},
        "quote a number",
    ),
    Proof("duplicate-key", given("a:\n  b: 1\n«a:\n→»  c: 2"), "write the key once", values(a_b=1)),
    Proof(
        "helm-rejects-file",
        given("a:\n  b: 1\n«→ » c: 2"),
        "line this key up with its siblings",
        {"ConfigMap/chart": ADDED} | values(a_c=2),
    ),
    Proof(
        "invisible-in-key",
        given("a:\n«\u00a0\u00a0→  »b: 1"),
        "indent with plain spaces",
        values(a=GONE, a_b=1) | {f"{VALUES}.\u00a0\u00a0b": GONE},
    ),
    Proof("key-read-as-boolean", given('a: {«y→"y"»: 8}'), then=values(a_true=GONE, a_y=8)),
    Proof("later-documents-ignored", given("a: 1\n«---\n→»b: 2"), "join the documents into one", values(b=2)),
    Proof(
        "merge-overrides-key",
        given("a: &a {size: 1}\nb:\n«→  <<: *a\n»  size: 5«\n  <<: *a→»"),
        "move the << line to the top of its map",
        values(b_size=5),
    ),
    Proof("number-changes", given('tag: «1.10→"1.10"»'), "put it in quotes", values(tag="1.10")),
    Proof(
        "second-byte-order-mark",
        {"values.yaml": "«\ufeff\ufeff→»# The image\nimage: nginx\ntag: stable\n"},
        "save the file as UTF-8 without a byte order mark",
    ),
    Proof("text-ignored", given("« →»a: 1\nb: 2"), "indent", values(b=2)),
    Proof(
        "values-become-object",
        source('path: m«→\ndirectory:\n  exclude: "values.yaml"»', {"m/values.yaml": "kind: DaemonSet\n"})
        | {".preflight.toml": '[severity]\nvalues-unused = "off"\n'},
        'directory.exclude: "values.yaml"',
        {"DaemonSet/None": GONE},
    ),
    Proof(
        "values-read-as-manifest",
        source('path: m«→\ndirectory:\n  exclude: "values.yaml"»', {"m/values.yaml": MARKED})
        | {".preflight.toml": '[severity]\nvalues-unused = "off"\n'},
        'directory.exclude: "values.yaml"',
        {PROBE: ADDED},
    ),
    Proof(
        "values-read-as-manifest",
        {"values.yaml": MARKED.replace("metadata:", f'«metadata:→"metadata":{WHY}»')},
        '"metadata":',
    ),
    Proof(
        "values-unused",
        chart(values="size: 1\n")
        | source("path: m", {"m/values.yaml": "size: 2\n"})
        | {
            "shop.yaml": application(
                'path: chart«→\nhelm: {valueFiles: ["$values/m/values.yaml"]}»', "ref: values", name="shop"
            )
        },
        'valueFiles: ["$values/m/values.yaml"]',
        values(size=2),
    ),
]
