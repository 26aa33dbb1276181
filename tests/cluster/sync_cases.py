"""What the real application controller makes of the cases in corpus/sync-cases/."""

import re
import time
from urllib.parse import quote

from preflight.argocd.releases import DEFAULT
from tests.cluster.application_controller import on_cluster
from tests.harness.cases import CASES, documents

SYNC_CASES = CASES.with_name("sync-cases")
_SAME_ON_EVERY_RUN = (
    "application",
    "phase",
    "pruned",
    "deleted",
    "recreated",
    "not_stored",
    "never_applied",
    "sync",
    "out_of_sync",
)


def observe(cases, version=DEFAULT):
    """For each folder, the fields of its expected.json that are recorded."""
    return on_cluster(_observe_each, [case.resolve() for case in cases], version=version)


def lasting(reports):
    """The part of the reports on Applications that is the same on every run."""
    return [
        {key: report[key] for key in _SAME_ON_EVERY_RUN if key in report}
        | _without_empty({"conditions": sorted({text.partition(":")[0] for text in report.get("conditions", [])})})
        for report in reports
    ]


def summary(application, revision):
    """What an Application's status says of its sync to one commit."""
    status, operation = application["status"], _operation(application, revision)
    results = operation.get("syncResult", {}).get("resources", [])
    fields = {
        "application": application["metadata"]["name"],
        "conditions": [f"{condition['type']}: {condition['message']}" for condition in status.get("conditions", [])],
        "phase": operation.get("phase"),
        "message": operation.get("message"),
        "results": [f"{_label(r)} {r.get('status') or r.get('hookPhase')}: {r.get('message')}" for r in results],
        "pruned": sorted(_label(result) for result in results if result.get("status") == "Pruned"),
        "sync": status["sync"]["status"],
        "out_of_sync": [_label(entry) for entry in status.get("resources", []) if entry.get("status") == "OutOfSync"],
        "health": status.get("health", {}).get("status"),
    }
    return {key: _tidy(value) for key, value in _without_empty(fields).items()}


def _observe_each(cluster, cases):
    observed = []
    for case in cases:
        print(case.name, flush=True)
        observed.append(_observe(cluster, case))
        cluster.wipe()
    return observed


def _observe(cluster, case):
    observed, uids = {"release": cluster.repo_server.version, "kube_version": cluster.kube_version}, []
    if (case / "before").is_dir():
        refusals, applications = _sync(cluster, case / "before")
        observed["before"] = lasting(refusals + [_report(cluster, application, []) for application in applications])
        entries = [entry for application in applications for entry in application["status"].get("resources", [])]
        uids = [(entry, uid) for entry in entries if (uid := _uid(cluster.api, entry))]
    refusals, applications = _sync(cluster, case / "after")
    return observed | {"sync": refusals + [_report(cluster, application, uids) for application in applications]}


def _sync(cluster, folder):
    cluster.push(folder)
    declared = [document for file in sorted(folder.glob("*.yaml")) for document in documents(file.read_bytes())]
    refusals, names = [], []
    for kind in ("AppProject", "Application"):
        for document in (document for document in declared if document.get("kind") == kind):
            name = document["metadata"]["name"]
            if refusal := cluster.declare(document):
                refusals.append({"application": name, "refused": refusal})
            elif kind == "Application":
                names.append(name)
                cluster.sync([name])
        time.sleep(0.5)  # The controller learns of a project by a watch, and gives no sign that it has.
    return refusals, list(cluster.look(names).values())


def _report(cluster, application, uids):
    """The summary, with what only a look at the live objects can tell. `uids` are those of the earlier commit."""
    report = summary(application, cluster.revision)
    entries = {_label(entry): entry for entry in application["status"].get("resources", [])}
    results = _operation(application, cluster.revision).get("syncResult", {}).get("resources", [])
    touched = {
        _label(entry) for entry in [*results, *entries.values()] if entry.get("status") or entry.get("hookPhase")
    }
    manifests = cluster.repo_server.render(application, cluster.host.folder.as_uri()).manifests
    rendered = [(_label(manifest), manifest) for manifest in manifests if manifest.get("metadata", {}).get("name")]
    applied = [pair for pair in rendered if pair[0] in entries and report.get("phase") != "Failed"]
    fates = [(_label(entry), old, _uid(cluster.api, entry)) for entry, old in uids]
    fields = {
        "deleted": [label for label, _, uid in fates if not uid],
        "recreated": [label for label, old, uid in fates if uid and uid != old],
        "not_stored": [
            f"{label} {path}"
            for label, manifest in applied
            for path in _lacking(manifest, _live(cluster.api, entries[label]) or manifest)
        ],
        "never_applied": [label for label, _ in rendered if report["sync"] == "Synced" and label not in touched],
    }
    return report | _without_empty(fields)


def _operation(application, revision):
    """The last operation, unless it was for an earlier commit."""
    operation = application["status"].get("operationState", {})
    result = operation.get("syncResult", {})
    return operation if revision in (result.get("revision") or revision, *result.get("revisions", [])) else {}


def _live(api, entry):
    """The object for an entry of an Application's `status.resources`, or None."""
    base = f"/apis/{entry['group']}/{entry['version']}" if entry.get("group") else "/api/v1"
    served = api.request("GET", base)
    for resource in served.json()["resources"] if served.ok and entry.get("name") else ():
        if resource["kind"] == entry["kind"] and "/" not in resource["name"]:
            scope = f"/namespaces/{entry.get('namespace')}" if resource["namespaced"] else ""
            response = api.request("GET", f"{base}{scope}/{resource['name']}/{quote(entry['name'])}")
            return response.json() if response.ok else None
    return None


def _uid(api, entry):
    return (live := _live(api, entry)) and live["metadata"]["uid"]


def _lacking(wanted, live, path=""):
    """The paths of `wanted` that `live` does not have. Empty and zero values may be left out."""
    if isinstance(wanted, dict) and isinstance(live, dict):
        for key, value in wanted.items():
            if key in live:
                yield from _lacking(value, live[key], f"{path}.{key}")
            elif value and f"{path}.{key}" not in (".stringData", ".metadata.namespace"):
                yield f"{path}.{key}"
    elif isinstance(wanted, list) and isinstance(live, list):
        for index, value in enumerate(wanted):
            yield from _lacking(value, live[index], f"{path}[{index}]") if index < len(live) else [f"{path}[{index}]"]


def _label(thing):
    return f"{thing.get('kind')}/{thing.get('name') or (thing.get('metadata') or {}).get('name')}"


def _without_empty(fields):
    return {key: value for key, value in fields.items() if value}


def _tidy(value):
    """Without what differs from run to run, and short: a message can quote a whole object."""
    if isinstance(value, list):
        return list(map(_tidy, value))
    text = re.sub(r"\b[0-9a-f]{40}\b", "<commit>", re.sub(r"/(?:dev/shm|tmp)/[\w/.-]+", "<file>", value))
    return text if len(text) <= 700 else f"{text[:350]} [...] {text[-300:]}"
