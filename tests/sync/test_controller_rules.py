"""The rules that model the controller, each beside the cases in which it must say nothing."""

from functools import partial

import pytest

from tests.builders import REPO_URL
from tests.sync.repositories import annotated, app, argo, judge, manifest, project, secret, settings, workload

CREATES = "syncPolicy: {syncOptions: [CreateNamespace=true]}"
ROLE = manifest("ClusterRole", "reader", api="rbac.authorization.k8s.io/v1")
MARKED_ROLE = ROLE.replace("ClusterRole", "ClusterRole #<")
EDGE = secret("cluster", "name: edge, server: 'https://edge.example.com'")
MARKED_URL = [f"repoURL: {REPO_URL} #<"]
SLICE = manifest("EndpointSlice", "db", api="discovery.k8s.io/v1")
MARKED_SLICE = SLICE.replace("EndpointSlice", "EndpointSlice #<")
SCALER = manifest(
    "HorizontalPodAutoscaler",
    "web",
    "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 5}",
    api="autoscaling/v2",
)
IGNORES_REPLICAS = "ignoreDifferences: [{group: apps, kind: Deployment, jqPathExpressions: [.spec.replicas]}]"
RESPECTS = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"
LATE_SECRET = manifest("Secret", "keys", metadata=annotated("sync-wave: '1'"))
CASES = []


def case(name, rule, severity, *documents, web="", fix="", release="3.4", stops=None, **files):
    """`documents` are committed at the top, and `web` is deployed. `stops` is whether a sync then fails."""
    files = {"app.yaml": "".join(documents), "web/more.yaml": web, **{f"{k}/all.yaml": v for k, v in files.items()}}
    CASES.append(pytest.param(rule, severity, files, fix, release, stops, id=f"{rule}: {name}"))


def operated(*spec, namespace="argocd"):
    return argo("ArgoCD", "gitops", *spec, namespace=namespace)


def crd(kind, scope="Namespaced"):
    spec = f"spec: {{group: example.com, scope: {scope}, names: {{kind: {kind}}}}}"
    return manifest("CustomResourceDefinition", f"{kind.lower()}s.example.com", spec, api="apiextensions.k8s.io/v1")


def ignoring(*lines, head="{group: apps, kind: Deployment}"):
    fields = [f"    {field}" for field in head.strip("{}").split(", ")]
    return app("shop", "ignoreDifferences:", "  -", *fields, *(f"    {line}" for line in lines))


def options(*texts):
    return "syncPolicy:", "  syncOptions:", *(f"    - {text}" for text in texts)


rule = "project-unknown"
case("a slip", rule, "warning", app(project="taem #<"), project(), fix="write team", stops=True)
case("others are committed", rule, "warning", app(project="billing #<"), project())
case("none is committed", rule, "note", app(project="billing #<"), app("other", project="billing", path="x"), x=ROLE)
case("default always exists", rule, None, app(), project())
case("an Application renders it", rule, None, app(project="team"), web=project())

rule = "project-forbids"
team = {"project": "team"}
case("a denial", rule, "error", app(**team, source=MARKED_URL), project(repos="['*', '!https://git.example.com/**']"))
case("a denial of others permits", rule, None, app(**team), project(repos="['!https://other.example.com/**']"))
case(
    "a scoped repository",
    rule,
    None,
    app(**team),
    project(repos="[]"),
    secret("repository", f"project: team, url: '{REPO_URL}'"),
)
only_shop = project(destinations="[{server: '*', namespace: 'shop-*'}]")
case("the namespace", rule, "error", app(**team, to="billing #<"), only_shop, stops=True)
case("a namespace pattern", rule, None, app(**team, to="shop-a"), only_shop)
by_name, server = project(destinations="[{name: in-cluster, namespace: '*'}]"), "server: https://kubernetes.default.svc"
case("a name for a server on 3.0", rule, None, app(**team, cluster=server), by_name, release="3.0")
case("a name for a server on 2.14", rule, "error", app(**team, cluster=f"{server} #<"), by_name, release="2.14")
by_server = project(destinations="[{server: 'https://other.example.com', namespace: '*'}]")
case("a cluster whose URL is not in sight", rule, None, app(**team, cluster="name: edge"), by_server)
case("a cluster whose URL is in sight", rule, "error", app(**team, cluster="name: edge #<"), by_server, EDGE)
case("a cluster kind", rule, "error", app(**team), project(), web=MARKED_ROLE, fix="clusterResourceWhitelist")
named = project("team", "clusterResourceWhitelist: [{group: '*', kind: ClusterRole, name: other-*}]")
case("a list with names", rule, "error", app(**team), named, web=MARKED_ROLE)
case("names before 3.3", rule, None, app(**team), named, web=ROLE, release="3.2")
case("a kind of unknown scope", rule, None, app(**team), project(), web=manifest("Feed", "a", api="example.com/v1"))
case("a test hook", rule, None, app(**team), project(), web=ROLE + "  annotations: {helm.sh/hook: test}\n")
everything = project("base", "clusterResourceWhitelist: [{group: '*', kind: '*'}]")
joins = settings("globalProjects: '[{projectName: base, labelSelector: {}}]'")
case("a global project", rule, None, app(**team), project(), everything, joins, web=ROLE)
case("the rendered version wins", rule, None, app(**team), project(repos="[]"), web=project())

rule = "cluster-unknown"
case("a URL as a name", rule, "error", app(cluster="name: https://kubernetes.default.svc #<"), fix="write server:")
case("a longer URL", rule, "warning", app(cluster="server: https://kubernetes.default.svc.cluster.local #<"))
case("others are registered", rule, "warning", app(cluster="name: core #<"), EDGE, stops=True)
case("one is sealed", rule, "note", app(cluster="name: core #<"), EDGE, secret("cluster", ""), stops=False)
case("a final slash", rule, None, app(cluster="server: https://edge.example.com/"), EDGE)

rule = "project-forbids"
ssh = ["repoURL: git@git.example.com:team/deploy.git #<"]
case("another form", rule, "error", app(**team, source=ssh), project(repos=f"[{REPO_URL}]"), fix="as the project does")
narrow = project("team", "namespaceResourceWhitelist: [{group: '', kind: Secret}]")
wide = project("shared", "namespaceResourceWhitelist: [{group: '', kind: ConfigMap}]")
joins = "[{projectName: shared, labelSelector: {}}]"
for_operator = operated(f"extraConfig: {{globalProjects: '{joins}'}}")
case("a global project of the operator", rule, None, app(**team), narrow, wide, for_operator)

rule = "cluster-unknown"
far = {name: app(name, cluster="name: far" + " #<" * (name == "a")) for name in "abc"}
case("several files agree", rule, "note", EDGE, **far, stops=False)

rule = "application-not-watched"
case(
    "listed for the operator",
    rule,
    None,
    app(),
    app("b", namespace="team-a", to="b"),
    operated("sourceNamespaces: [team-a]"),
)
tenants = app("root", path="apps"), operated("ha: {}", namespace="tenant")
case("a tenant's Argo CD", rule, "note", *tenants, apps=app(namespace="tenant") + app("b", namespace="gitops #<"))
watching = settings("application.namespaces: team-*", name="argocd-cmd-params-cm")
case("not listed", rule, "warning", app(namespace="shop #<"), watching)
case("listed", rule, None, app(namespace="team-a"), watching)
case("not admitted", rule, "error", app(namespace="team-a #<", **team), watching, project(), fix="sourceNamespaces")
case("admitted", rule, None, app(namespace="team-a", **team), watching, project("team", "sourceNamespaces: [team-*]"))
chart_values = "argo-cd:\n  configs:\n    params:\n      application.namespaces: team-a\n"
case("listed in a chart's values", rule, None, app(namespace="team-a"), settings("a: b"), argocd=chart_values)
remote_root = app("root", cluster="name: edge", path="apps")
case("a child in another cluster", rule, None, remote_root, watching, apps=app(namespace="gitops"))

rule = "namespace-missing"
case("none at all", rule, "error", app(to="''").replace("destination:", "destination: #<"), stops=True)
case("git makes none", rule, "note", app(to="shop #<"), stops=False)
other = app("other", CREATES, to="billing", path="other")
case("git makes the others", rule, "warning", app(to="shop #<"), other, other=ROLE, stops=True)
case("the platform makes it", rule, "note", app(to="openshift-config #<"), other, other=ROLE, stops=False)
case("another Application makes it", rule, None, app(to="billing"), other, other=ROLE)
elsewhere = app("other", CREATES, cluster="name: edge", to="billing", path="other")
case("it is made in another cluster", rule, "note", app(to="billing #<"), elsewhere, other=ROLE)
case("it is committed", rule, None, app(to="shop"), manifest("Namespace", "shop"))
case("the option is the cause", rule, None, app("shop", *options("createNamespace=true"), to="shop"))
feed = manifest("Feed", "a", api="example.com/v1", metadata=["namespace: nowhere"])
case("a custom kind without namespaces", rule, None, app("shop", CREATES), web=crd("Feed", "Cluster") + feed)

rule = "crd-missing"
case("a slip", rule, "warning", app(), web=crd("Feed") + manifest("Feeds #<", "a", api="example.com/v1"), fix="Feed")
case("no CRD in sight", rule, None, app(), web=feed)
case("a built-in kind", rule, "warning", app(), web=manifest("CronJob", "a", api="argoproj.io/v1 #<"), fix="batch/v1")
case("a namesake of one", rule, None, app(), web=manifest("Service", "a", api="serving.example.com/v1"))

rule = "hook-differs"
policy = "hook-delete-policy: HookSucceeded"
case("a policy and no hook", rule, "warning", app(), web=workload(kind="Job", annotations=f"{policy} #<"), stops=False)
hooked = workload(kind="Job", annotations=f"{policy}\n  argocd.argoproj.io/hook: Sync")
case("a policy of a hook", rule, None, app(), web=hooked)

rule = "sync-option-ignored"
case("in the wrong place", rule, "warning", app("shop", *options("Force=true #<")), fix="annotation", stops=False)
case("of automated", rule, "warning", app("shop", *options("SelfHeal=true #<")), fix="set selfHeal under")
case("too new", rule, "warning", app("shop", *options("Prune=false #<")), release="3.3")
case("capitals", rule, "warning", app("shop", *options("ServerSideApply=True #<")), fix="write ServerSideApply=true")
case("defaults", rule, None, app("shop", *options("Validate=true", "CreateNamespace=false", "ServerSideApply=false")))
case(
    "on an object", rule, "warning", app(), web=workload(annotations="sync-options: prune=false #<"), fix="Prune=false"
)
case("an annotation's name", rule, "warning", app(), web=workload(annotations="sync-waves: '1' #<"), fix="sync-wave")

rule = "sync-waits-forever"
reads = "envFrom: [{secretRef: {name: keys}}]"
case("a later wave", rule, "warning", app(), web=workload(container=reads)[:-1] + " #<\n" + LATE_SECRET, stops=True)
case("optional", rule, None, app(), web=workload(container=reads.replace("keys", "keys, optional: true")) + LATE_SECRET)
case("the same wave", rule, None, app(), web=workload(container=reads, annotations="sync-wave: '1'") + LATE_SECRET)
case(
    "not mounted",
    rule,
    None,
    app(),
    web=workload("web", "volumes: [{name: a, secret: {secretName: keys}}]") + LATE_SECRET,
)
early = workload(container=reads, kind="Job", annotations="hook: PreSync")
external = partial(manifest, "ExternalSecret", api="external-secrets.io/v1")
made = external("vault", "spec: {target: {name: keys}}")
case("an operator makes it", rule, "warning", app(), web=early[:-1] + " #<\n" + made, fix="ExternalSecret/vault")
case("it makes another", rule, None, app(), web=early + external("keys", "spec: {target: {name: other}}"))
case("it only adds to it", rule, None, app(), web=early + external("keys", "spec: {target: {creationPolicy: Merge}}"))
volumes = "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}] #<"
mounts = workload("job", volumes, kind="Job", container="volumeMounts: [{name: a}]", annotations="hook: PreSync")
claim = manifest("PersistentVolumeClaim", "data")
case("a claim must not become a hook", rule, "warning", app(), web=mounts + claim, fix="make Job/job a Sync hook")
for kind, field, group in (("PriorityClass", "priority", "scheduling"), ("RuntimeClass", "runtime", "node")):
    named, given = f"{field}ClassName: high", manifest(kind, "high", api=f"{group}.k8s.io/v1")
    hook = workload("job", f"{named} #<", kind="Job", annotations="hook: PreSync")
    case(f"a later {kind}", rule, "warning", app(), web=hook + given, fix=f"{kind}/high a PreSync hook", stops=True)
    case(f"a {kind} of the same wave", rule, None, app(), web=workload("web", named) + given + LATE_SECRET)
case("no replicas", rule, None, app(), web=workload(container=reads, spec=["replicas: 0"]) + LATE_SECRET)


def service(name, spec, **more):
    return manifest("Service", name, f"spec: {spec}", **more)


def default_class(name, value="true", **more):
    return manifest("PriorityClass", name, f"globalDefault: {value}", api="scheduling.k8s.io/v1", **more)


rule = "objects-collide"
port, address = "{type: NodePort, ports: [{port: 80, nodePort: 30080}]}", "{clusterIP: 10.0.0.9}"
udp, both = port.replace("port: 80", "protocol: UDP"), port.replace("}]", "}, {protocol: UDP, nodePort: 30080}]")
second, other = service("b", f"{port} #<"), app("store", path="x")
case("a node port", rule, "error", app(), web=service("a", port) + second, stops=True)
case("another protocol", rule, "error", app(), web=service("a", udp) + second)
case("an address", rule, "error", app(), web=service("a", address) + service("b", "{clusterIPs: [10.0.0.9]} #<"))
case("two roots", rule, "warning", app(), other, web=service("a", port), x=second)
case(
    "two clusters", rule, None, app(), app("store", path="x", cluster="name: b"), web=service("a", port), x=second[:-4]
)
case("one Service, twice", rule, None, app(), other, web=service("a", port), x=service("a", port))
case("one Service, two protocols", rule, None, app(), web=service("a", both))
case("headless", rule, None, app(), web=service("a", "{clusterIP: None}") + service("b", "{clusterIP: None}"))
case("a hook", rule, None, app(), web=service("a", port) + service("b", port, metadata=annotated("hook: PreSync")))
later = default_class("b", "true #<", metadata=annotated("sync-wave: '1'"))
case("two defaults", rule, "error", app(), web=default_class("a") + later, fix="only one", stops=True)
case("two defaults at once", rule, "error", app(), web=default_class("a") + default_class("b", "true #<"))
case("one default", rule, None, app(), web=default_class("a") + default_class("b", "false"))

rule = "metadata-pasted"
version, exported = "resourceVersion: '7'", partial(manifest, "ConfigMap", "a")
role = manifest("Role", "a", api="rbac.authorization.k8s.io/v1", metadata=[f"{version} #<"])
ignores = "ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/metadata/resourceVersion]}]"
case("a version", rule, "warning", app(), web=exported(metadata=[f"{version} #<", "uid: a"]), fix="uid", stops=False)
case("a role", rule, "warning", app(), web=role, stops=True)
case("only a uid", rule, "note", app(), web=exported(metadata=["uid: a #<"]))
case("empty", rule, None, app(), web=exported(metadata=["resourceVersion: ''"]))
case("an owner's uid", rule, None, app(), web=exported(metadata=["ownerReferences: [{uid: a}]"]))
case("a hook", rule, None, app(), web=exported(metadata=[version, *annotated("hook: PreSync")]))
case("the live value is kept", rule, None, app("shop", ignores, RESPECTS), web=exported(metadata=[version]))

rule = "service-account-missing"
account = manifest("ServiceAccount", "runner")
job = workload("job", "serviceAccountName: runer #<", kind="Job", annotations="hook: PostSync")
case("a slip in a hook", rule, "warning", app(), web=job + account, fix="write runner", stops=True)
case("git makes none", rule, "note", app(), web=workload("web", "serviceAccountName: runner #<"), stops=False)
case("it is there", rule, None, app(), web=workload("web", "serviceAccountName: runner") + account)
apart = manifest("ServiceAccount", "runner", metadata=["namespace: kube-system"])
case(
    "it is elsewhere", rule, "note", app(), web=workload("web", "serviceAccountName: runner #<") + apart, fix="one name"
)

rule = "kind-excluded"
case("the stock list", rule, "warning", app(), web=MARKED_SLICE, stops=False)
case("before 3.0", rule, None, app(), web=SLICE, release="2.14")
case("a list of one's own", rule, None, app(), settings("resource.exclusions: '[{kinds: [Feed]}]'"), web=SLICE)
case("the operator's list", rule, None, app(), operated("resourceExclusions: '[{kinds: [Feed]}]'"), web=SLICE)
case("the operator's default", rule, "warning", app(), operated("ha: {}"), web=MARKED_SLICE)
case("inclusions", rule, "warning", app(), settings("resource.inclusions: '[{kinds: [ConfigMap]}]'"), web=MARKED_ROLE)

rule = "object-shared"
marked = ROLE.replace("reader", "reader #<")
second = app("second", path="both")
case("two", rule, "warning", app(path="both"), second, both=marked, stops=False)
case(
    "it fails",
    rule,
    "warning",
    app(path="both"),
    app("b", *options("FailOnSharedResource=true"), path="both"),
    both=marked,
    stops=True,
)
case("by name and by server", rule, "warning", app(path="both", cluster=server), second, both=marked)
case("two clusters", rule, None, app(path="both", cluster="name: edge"), second, both=ROLE)
case("a CRD", rule, None, app(path="both"), second, both=crd("Feed"))
case("namesakes", rule, None, prod=app(to="prod"), staging=app() + app("extra", path="both"), third=second, both=ROLE)

rule = "ignore-matches-nothing"
for pointer, fix in {
    "spec.replicas": "write /spec/replicas",
    "/spec/replica": "write /spec/replicas",
    "/metadata/annotations/example.com/a": "write /metadata/annotations/example.com~1a",
    "/spec/template/spec/containers/image": "write /spec/template/spec/containers/0/image",
    "/spec/template/spec/containers/*/image": "jqPathExpressions",
}.items():
    case(
        pointer,
        rule,
        "warning",
        ignoring(f"jsonPointers: ['{pointer}'] #<"),
        web=workload(spec=["replicas: 1"]),
        fix=fix,
    )
case("only live", rule, None, ignoring("jsonPointers: [/spec/replicas, /metadata/annotations/a~1b]"), web=workload())
case("a version", rule, "warning", ignoring("group: apps/v1 #<", head="{kind: Deployment}"), web=workload())
case("a name", rule, "warning", ignoring("name: webs #<"), web=workload(), fix="write web")
case("no such object", rule, None, ignoring("name: other"), web=workload())
case("a pointer as jq", rule, "error", ignoring("jqPathExpressions: [/spec/replicas] #<"), stops=True)

rule = "replicas-autoscaled"
scaled = workload(spec=["replicas: 2"]) + SCALER
case("only hidden", rule, "warning", app("shop", IGNORES_REPLICAS), web=scaled.replace("replicas: 2", "replicas: 2 #<"))
case("respected", rule, None, app("shop", IGNORES_REPLICAS, RESPECTS), web=scaled)
shared = settings("resource.customizations.ignoreDifferences.all: 'managedFieldsManagers: [kube-controller-manager]'")
case("by manager in argocd-cm", rule, None, app("shop", RESPECTS), shared, web=scaled)
ignored = "{group: apps, kind: Deployment, customization: {jsonPointers: [/spec/replicas]}}"
shared = operated(f"resourceIgnoreDifferences: {{resourceIdentifiers: [{ignored}]}}")
case("for the operator", rule, None, app("shop", RESPECTS), shared, web=scaled)
case("pinned", rule, None, app(), web=scaled.replace("maxReplicas: 5", "maxReplicas: 2"))
case("left out", rule, None, app(), web=workload() + SCALER)

rule = "instance-label-overwritten"
labelled = manifest("ConfigMap", "more", metadata=["labels: {app.kubernetes.io/instance: store}"])
own_key = "application.instanceLabelKey: app.kubernetes.io/instance"
case("the usual label", rule, "warning", app(), settings(own_key), web=labelled[:-1] + " #<\n", release="2.14")
case("another label", rule, None, app(), settings("application.instanceLabelKey: a/b"), web=labelled, release="2.14")
case("the operator's", rule, None, app(), operated("applicationInstanceLabelKey: a/b"), web=labelled, release="2.14")
case("the chart's", rule, None, app(), argocd="configs:\n  cm: {url: x}\n", web=labelled, release="2.14")

rule = "child-rewritten"
root = app("root", path="apps")
case("an empty policy", rule, "warning", root, apps=app("shop", "syncPolicy: {} #<"), stops=False)
automated = "syncPolicy: {automated: {prune: false}}"
case("false from 3.4", rule, None, root, apps=app("shop", automated))
case("false before 3.4", rule, "warning", root, apps=app("shop", f"{automated} #<"), release="3.3")
case("a manual child", rule, "note", root, apps=app("shop", "ignoreDifferences: [{group: '', kind: Secret}] #<"))
hides = "ignoreDifferences: [{group: argoproj.io, kind: Application, jsonPointers: [/spec/syncPolicy]}]"
case("ignored", rule, None, app("root", hides, path="apps"), apps=app("shop", "syncPolicy: {}"))
case("no parent", rule, None, app("shop", "syncPolicy: {}"))

rule = "child-waves-not-awaited"
waves = app("a") + app("b", path="b", metadata=annotated("sync-wave: '1'"))
case(
    "a health check",
    rule,
    None,
    root,
    settings("resource.customizations.health.argoproj.io_Application: x"),
    apps=waves,
    b=ROLE,
)
case("settings out of sight", rule, None, root, apps=waves, b=ROLE)
del rule


@pytest.mark.parametrize(("rule", "severity", "files", "fix", "release", "stops"), CASES)
def test_a_rule(rule, severity, files, fix, release, stops, tmp_path):
    findings, result = judge(tmp_path, files, rule, "--argocd", release)
    assert [one["severity"] for one in findings] == [severity] * bool(severity)
    assert all(fix in one["fix"] for one in findings)
    assert {one["status"] for one in result["applications"]} == {"ok"}
    if stops is not None:
        assert any(one["sync"] == "fails" for one in result["applications"]) == stops


@pytest.mark.parametrize(
    ("entry", "is_joined"),
    [
        ("files: [settings/globalProjects]", True),
        ("files: [globalProjects=settings/globalProjects]", True),
        ("envs: [settings/env]", True),
        (f"literals: ['globalProjects=\"{joins}\"']", True),
        ("files: [other=settings/globalProjects, ../../outside, missing]", False),
    ],
)
def test_settings_from_a_generator(entry, is_joined, tmp_path):
    files = {
        "app.yaml": app(**team) + narrow + wide,
        "argocd/kustomization.yaml": f"configMapGenerator:\n  - name: argocd-cm\n    {entry}\n",
        "argocd/settings/globalProjects": joins,
        "argocd/settings/env": f"# Café\r\nglobalProjects={joins}\r\n",
        "web/settings.yaml": manifest("ConfigMap" + " #<" * (not is_joined), "settings"),
    }
    findings, _ = judge(tmp_path, files, "project-forbids")
    assert len(findings) == (not is_joined)


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_a_root_that_a_kustomization_patches_is_held_to_its_project(tmp_path):
    patch = "{target: {kind: Application}, patch: '- {op: replace, path: /spec/project, value: team}'}"
    files = {
        "project.yaml": narrow,
        "apps/shop.yaml": app(),
        "apps/kustomization.yaml": f"resources: [shop.yaml]\npatches: [{patch}]\n",
        "web/settings.yaml": manifest("ConfigMap #<", "settings"),
    }
    [finding], _ = judge(tmp_path, files, "project-forbids")
    assert finding["severity"] == "error"


@pytest.mark.parametrize("junk", ["null", "3", "[[1], {a: 2}]", "{a: [b]}", "'['"])
def test_settings_of_the_wrong_type_give_no_traceback(junk, tmp_path):
    lists = ("clusterResourceWhitelist", "namespaceResourceBlacklist", "sourceNamespaces")
    names = ("resource.exclusions", "resource.customizations", "globalProjects")
    files = {
        "app.yaml": app(project="team") + project("team", *(f"{name}: {junk}" for name in lists), repos=junk),
        "setup.yaml": settings(*(f'{name}: "{junk}"' for name in names)) + argo("AppProject", junk, f"a: {junk}"),
        "operator.yaml": operated(*(f"{name}: {junk}" for name in ("resourceIgnoreDifferences", "extraConfig"))),
        "argocd/kustomization.yaml": f"configMapGenerator: [{junk}, {{name: argocd-cm, files: {junk}, envs: {junk}}}]",
        "web/odd.yaml": manifest("Deployment", "web", f"spec: {junk}", api="apps/v1")
        + manifest("HorizontalPodAutoscaler", "web", f"spec: {junk}", api="autoscaling/v2"),
    }
    _, result = judge(tmp_path, files, "object-shared")
    assert [one["name"] for one in result["applications"]] == ["shop"]


@pytest.mark.parametrize("prefix", ["", "\ufeff"])
def test_a_project_with_windows_line_ends_keeps_its_lines(prefix, tmp_path):
    text = prefix + "# café\n" + project(repos="[]").replace("\n", "\r\n").rstrip()
    files = {"app.yaml": app(project="team", source=MARKED_URL), "project.yaml": text}
    [finding], _ = judge(tmp_path, files, "project-forbids")
    assert [(place["path"], place["line"]) for place in finding["related"]] == [("project.yaml", 9)]
