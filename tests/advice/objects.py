"""The rules on rendered objects, on ignore comments and on an upgrade of Argo CD."""

from tests.advice.proof import ADDED, PROBE, Proof, helm, source
from tests.builders import chart, config_map

HOOK = "argocd.argoproj.io/hook"
OLD = ("--argocd", "2.12.3")


def marked(metadata):
    return source("path: m", {"m/probe.yaml": config_map(metadata=metadata)})


PROOFS = [
    Proof(
        "hook-differs",
        marked(f"annotations: {{{HOOK}: «presync→PreSync»}}"),
        then={f"{PROBE} metadata.annotations.{HOOK}": "PreSync"},
    ),
    Proof(
        "instance-label-overwritten",
        helm("releaseName: «shop→demo»")
        | chart(config_map(metadata="labels: {app.kubernetes.io/instance: '{{ .Release.Name }}'}")),
        "use the Application's name",
        {f"{PROBE} metadata.labels.app.kubernetes.io/instance": "demo"},
        OLD,
    ),
    Proof(
        "manifest-key-repeated",
        source("path: m", {"m/probe.yaml": config_map() + "«→---\n»" + config_map("b")}),
        "put a line of  ---  above this one",
        {PROBE: ADDED},
    ),
    Proof(
        "object-repeated",
        source("path: m", {"m/a.yaml": config_map("«probe→a»", "k: w")}),
        "give them different names",
        {"ConfigMap/a": ADDED},
    ),
    Proof(
        "output-rejected",
        marked('annotations: {port: «9090→"9090"»}'),
        "quote the value",
        {PROBE: ADDED, f"{PROBE} metadata.annotations.port": "9090"},
    ),
    Proof("sync-fails", marked('labels: {tier: «2→"2"»}'), "quote the value", {f"{PROBE} metadata.labels.tier": "2"}),
    Proof(
        "unused-ignore",
        {"values.yaml": "«# preflight: ignore[duplicate-key]\n→»size: 1\n"},
        "remove",
    ),
    Proof(
        "upgrade-changes-output",
        helm("valueFiles: [«a.yaml, →»b.yaml, a.yaml]", "size: 1", files={"a.yaml": "size: 2\n", "b.yaml": "size: 3\n"})
        | {".preflight.toml": '[severity]\nvalue-file-repeated = "off"\n'},
        "list chart/a.yaml once in valueFiles, at its last position",
        flags=("--argocd", "3.3.6", "--upgrade-to", "3.4.3"),
    ),
    Proof(
        "upgrade-changes-tracking",
        source("path: m", {".preflight.toml": '«→tracking = "label"\n»'}),
        "`tracking` in the config",
        flags=(*OLD, "--upgrade-to", "3.1.9"),
    ),
]
