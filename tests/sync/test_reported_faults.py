"""The kinds of fault that people report of a sync, each beside the cases in which preflight must say nothing."""

import json

import pytest

from tests.builders import write
from tests.servers.content import GitRepository
from tests.sync.repositories import WEB, annotated, app, judge, manifest, project, settings, workload
from tests.sync.windows import ALWAYS_OPEN, WINDOWS

AUTOMATED = "syncPolicy: {automated: {selfHeal: true}}"
CASES = []


def case(name, rule, severity, *documents, web="", fix="", **files):
    """`documents` are committed at the top, and `web` is deployed."""
    files = {"app.yaml": "".join(documents or [app()]), "web/more.yaml": web} | {
        f"{k}/all.yaml": v for k, v in files.items()
    }
    CASES.append(pytest.param(rule, severity, files, fix, id=f"{rule}: {name}"))


def ignoring(group, kind, line):
    return app("shop", f"ignoreDifferences: [{{group: {group}, kind: {kind}, {line}}}]")


rule = "object-expires"
case("a Job", rule, "warning", web=workload(kind="Job", spec=["ttlSecondsAfterFinished: 0 #<"]), fix="leave ttl")
case("a hook", rule, None, web=workload(kind="Job", spec=["ttlSecondsAfterFinished: 9"], annotations="hook: Sync"))
case("a null", rule, None, web=workload(kind="Job", spec=["ttlSecondsAfterFinished:"]))
case(
    "the Jobs of a CronJob",
    rule,
    None,
    web=manifest("CronJob", "web", "spec: {jobTemplate: {spec: {ttlSecondsAfterFinished: 9}}}", api="batch/v1"),
)
case(
    "a Workflow",
    rule,
    "warning",
    web=manifest("Workflow", "web", "spec: {ttlStrategy: {secondsAfterSuccess: 9}} #<", api="argoproj.io/v1alpha1"),
)


def role(*lines):
    return manifest("ClusterRole", "all", *lines, api="rbac.authorization.k8s.io/v1")


def webhooks(*configs, annotation="cert-manager.io/inject-ca-from: shop/ca"):
    lines = (f"  - clientConfig: {config}" for config in configs)
    api, metadata = "admissionregistration.k8s.io/v1", [f"annotations: {{{annotation}}}"]
    return manifest("MutatingWebhookConfiguration", "shop", "webhooks:", *lines, api=api, metadata=metadata)


rule, gathers = "field-taken-over", "aggregationRule: {clusterRoleSelectors: [{}]}"
case("null rules", rule, "warning", web=role(gathers, "rules: #<"), fix="leave rules out")
case("no rules", rule, None, web=role(gathers))
case("not aggregated", rule, None, web=role("rules: []"))
case(
    "ignored by all",
    rule,
    None,
    app(),
    settings("resource.compareoptions: 'ignoreAggregatedRoles: true'"),
    web=role(gathers, "rules: []"),
)
case(
    "ignored here", rule, None, ignoring("'*'", "ClusterRole", "jsonPointers: [/rules]"), web=role(gathers, "rules: []")
)
case("the second bundle", rule, "warning", web=webhooks("{}", "{caBundle: ''} #<"), fix="leave caBundle out")
case("no injector", rule, None, web=webhooks("{caBundle: Cg==}", annotation="example.com/inject-nothing: a"))
case(
    "an injector that is off",
    rule,
    None,
    web=webhooks("{caBundle: Cg==}", annotation="cert-manager.io/inject-apiserver-ca: 'false'"),
)
first = ignoring("'*'", "'*'", "jsonPointers: [/webhooks/0/clientConfig/caBundle]")
case("one of two is ignored", rule, "warning", first, web=webhooks("{caBundle: Cg==}", "{caBundle: Cg==} #<"))
every = ignoring("'*'", "'*'", "jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle']")
case("all are ignored", rule, None, every, web=webhooks("{caBundle: Cg==}", "{caBundle: Cg==}"))

rule, hook = "hook-not-run", workload(kind="Job", annotations="hook: PreSync")
case("hooks alone", rule, "warning", app("shop", AUTOMATED, path="x"), x=hook.replace("PreSync", "PreSync #<"))
case("synced by hand", rule, None, app(path="x"), x=hook)
case("with an ordinary object", rule, None, app("shop", AUTOMATED), web=hook)


def claim(annotation="sync-wave: '-1'", spec="storageClassName: disk"):
    return manifest("PersistentVolumeClaim", "data", f"spec: {{{spec}}}", metadata=annotated(annotation))


def disk(mode="WaitForFirstConsumer", default="false"):
    metadata = [f"annotations: {{storageclass.kubernetes.io/is-default-class: '{default}'}}"]
    return manifest("StorageClass", "disk", f"volumeBindingMode: {mode}", api="storage.k8s.io/v1", metadata=metadata)


rule, volumes = "claim-waits-for-pod", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
early, user = claim("sync-wave: '-1' #<"), workload("web", volumes)
nightly = manifest(
    "CronJob", "backup", f"spec: {{jobTemplate: {{spec: {{template: {{spec: {{{volumes}}}}}}}}}}}", api="batch/v1"
)
case(
    "another Application has the class",
    rule,
    "warning",
    app(),
    app("disks", path="x"),
    web=early + user,
    x=disk(),
    fix='"0"',
)
case("the default class", rule, "warning", web=disk(default="true") + claim("sync-wave: '-1' #<", "") + user)
case("the class is not in sight", rule, "note", web=early + user)
case(
    "only a CronJob",
    rule,
    "warning",
    web=disk() + claim("sync-wave: '0' #<") + nightly + hook.replace("Pre", "Post"),
    fix="last phase",
)
case("only a CronJob, in the last wave", rule, None, web=disk() + claim("sync-wave: '0'") + nightly)
case("bound at once", rule, None, web=disk("Immediate") + claim() + user)
case("bound by name", rule, None, web=disk() + claim(spec="storageClassName: disk, volumeName: one") + user)
case("the same wave", rule, None, web=disk() + claim("sync-wave: '0'") + user + hook.replace("Pre", "Post"))
case(
    "a Job binds it",
    rule,
    None,
    web=disk() + claim() + user + workload("bind", volumes, kind="Job", annotations="sync-wave: '-1'"),
)
case(
    "a health check",
    rule,
    None,
    app(),
    settings("resource.customizations.health.PersistentVolumeClaim: x"),
    web=disk() + claim() + user,
)


rule, plain_claim = "claim-replaced", claim("sync-wave: '0'")
case(
    "by the Application",
    rule,
    "warning",
    app("shop", "syncPolicy: {syncOptions: [Replace=true]} #<"),
    web=plain_claim,
    fix="move",
)
case("other objects", rule, None, web=plain_claim + workload(annotations="sync-options: Replace=true"))
respects = "syncPolicy: {syncOptions: [Replace=true, RespectIgnoreDifferences=true]}"
keeps = "ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/spec/volumeName]}]"
case("the volume is kept", rule, None, app("shop", respects, keeps), web=plain_claim)

rule = "statefulset-name-too-long"
case("53 characters", rule, "warning", web=workload("a" * 53 + " #<", kind="StatefulSet"), fix="from 53 to 52")
case("52 characters", rule, None, web=workload("a" * 52, kind="StatefulSet"))
case("a Deployment", rule, None, web=workload("a" * 60))


def argocd_cm(*data, labels="{app.kubernetes.io/part-of: argocd}", name="argocd-cm"):
    return manifest("ConfigMap", name, "data:", *(f"  {line}" for line in data), metadata=[f"labels: {labels}"])


rule, key = "settings-unread", "resource.customizations"
case("no label", rule, "warning", web=argocd_cm(labels="{}", name="argocd-cm #<"))
case("another label", rule, "warning", web=argocd_cm(labels="{app.kubernetes.io/part-of: platform} #<"))
case(
    "a part, server-side",
    rule,
    None,
    app("shop", "syncPolicy: {syncOptions: [ServerSideApply=true]}"),
    web=argocd_cm(labels="{}"),
)
case("a patch that is only committed", rule, None, app(), settings("url: x"))
case("a misspelt type", rule, "error", web=argocd_cm(f"{key}.ignoreDifference.all: x #<"), fix="ignoreDifferences.all")
case("a version", rule, "error", web=argocd_cm(f"{key}.health.apps_v1_Deployment: x #<"))
case("no group", rule, "warning", web=argocd_cm(f"{key}.health.Deployment: x #<") + workload(), fix="apps_Deployment")
case(
    "a dot",
    rule,
    "warning",
    web=argocd_cm(f"{key}.health.argoproj.io.Application: x #<"),
    fix="argoproj.io_Application",
)
case(
    "sound keys",
    rule,
    None,
    web=argocd_cm(*(f"{key}.health.{kind}: x" for kind in ("all", "Service", "_Secret", "apps_Deployment"))),
)


def labelling(options, mark=""):
    return app(
        "shop",
        "syncPolicy:",
        f"  syncOptions: [{options}]",
        f"  managedNamespaceMetadata:{mark}",
        "    labels: {team: shop}",
        to="shop",
    )


rule, creates = "sync-option-ignored", "CreateNamespace=true"
case("labels with no option", rule, "warning", labelling("", " #<"), fix=creates)
case(
    "labels and a manifest",
    rule,
    "warning",
    labelling(creates, " #<"),
    web=manifest("Namespace", "shop"),
    fix="put team",
)
case(
    "the manifest has them",
    rule,
    None,
    labelling(creates),
    web=manifest("Namespace", "shop", metadata=["labels: {team: shop}"]),
)
case("labels alone", rule, None, labelling(creates), web=manifest("Namespace", "other"))


def windowed(changes, mark=" #<"):
    return app(project="team"), project("team", f"syncWindows: [{json.dumps(ALWAYS_OPEN | changes)}]{mark}")


rule = "sync-window-broken"
for changes, blocks in WINDOWS:
    severity = "error" if blocks else "warning" if "kind" in changes else None
    case(json.dumps(changes), rule, severity, *windowed(changes, " #<" * bool(severity)))
case("days", rule, "error", *windowed({"duration": "2d"}), fix="write 48h")


@pytest.mark.parametrize(("rule", "severity", "files", "fix"), CASES)
def test_the_marked_line_is_reported(rule, severity, files, fix, tmp_path):
    findings, _ = judge(tmp_path, files, rule)
    assert [one["severity"] for one in findings] == ([severity] if severity else [])
    assert all(fix in one["fix"] for one in findings)


@pytest.mark.parametrize(
    "after",
    [
        hook.replace("image: web, }]", "image: next, }] #<"),
        hook.replace("image: web", "image: next") + manifest("ConfigMap", "version"),
        hook.replace("  annotations:", "  labels: {team: shop}\n  annotations:"),
    ],
    ids=["its image", "with an ordinary object", "its labels"],
)
def test_a_change_to_a_hook_is_reported_if_nothing_starts_a_sync(after, tmp_path):
    GitRepository(write(tmp_path, WEB | {"app.yaml": app("shop", AUTOMATED), "web/hook.yaml": hook})).commit({})
    findings, _ = judge(tmp_path, {"web/hook.yaml": after}, "hook-not-run", "--since", "HEAD")
    assert len(findings) == after.count("#<")
