"""The rules on the sync and on a change."""

from tests.advice.proof import ADDED, GONE, PROBE, Proof, source
from tests.builders import FINALIZER, PRUNES, application, argo, chart, config_map, manifest, stream

ARGO = "argocd.argoproj.io"
CLAIM = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
POD = "Deployment/web spec.template.spec"


def deployment(spec="", pod="", container="", selector="app: web"):
    template = (
        f"metadata: {{labels: {{app: web, tier: a}}}}, spec: {{{pod}containers: [{{name: a, {container}image: a}}]}}"
    )
    lines = f"spec:\n  {spec}selector: {{matchLabels: {{{selector}}}}}\n  template: {{{template}}}"
    return manifest("Deployment", "web", lines, api="apps/v1")


def deployed(*objects, **fields):
    return source("path: m", {"m/objects.yaml": stream(*objects)}, namespace="argocd", **fields)


def child(name="shop", text="path: m", **fields):
    return application(text, name=name, to="default", **{"namespace": "argocd"} | fields)


def root(*children, **fields):
    own = application("path: apps", name="root", to="argocd", namespace="argocd", **fields)
    return {"app.yaml": own, "apps/all.yaml": stream(*children), "m/probe.yaml": config_map()}


def settings(data="a: b"):
    return config_map("argocd-cm", data, "namespace: argocd\nlabels: {app.kubernetes.io/part-of: argocd}")


def project(name="team", repos="'*'", more=""):
    spec = f"sourceRepos: [{repos}]\ndestinations: [{{server: '*', namespace: '*'}}]"
    return {"project.yaml": argo("AppProject", name, spec, more, namespace="argocd")}


def printers(fields="trays: {type: integer}"):
    schema = f"{{type: object, properties: {{spec: {{type: object, properties: {{{fields}}}}}}}}}"
    spec = (
        "spec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Printer, plural: printers}\n"
        f"  versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}]"
    )
    return manifest("CustomResourceDefinition", "printers.example.com", spec, api="apiextensions.k8s.io/v1")


def printer(spec="trays: 1"):
    return manifest("Printer", "hall", f"spec: {{{spec}}}", api="example.com/v1")


def claim(name):
    return manifest("PersistentVolumeClaim", name, CLAIM)


HEALTH = "resource.customizations.health.argoproj.io_Application"
JOB = "spec: {template: {spec: {restartPolicy: Never, serviceAccountName: own, containers: [{name: a, image: a}]}}}"
PLAIN_JOB = JOB.replace("serviceAccountName: own, ", "")
IGNORED = "resource.customizations.ignoreDifferences"
WINDOW = "syncWindows: [{kind: deny, schedule: '0 0 * * 0', duration: «1d→24h», applications: ['*']}]"
SCALER = "spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"
PRE_SYNC = f"annotations: {{{ARGO}/hook: PreSync}}"
SERVER_SIDE = "syncPolicy: {syncOptions: [ServerSideApply=true]}"
RENAMED = {"PersistentVolumeClaim/data": ADDED, "PersistentVolumeClaim/store": GONE}
PROOFS = [
    Proof(
        "admission-denies",
        deployed(
            manifest("Namespace", "default", metadata="labels: {pod-security.kubernetes.io/enforce: baseline}"),
            deployment(container="securityContext: {privileged: «true→false»}, "),
        ),
        "set what the error asks for",
        {f"{POD}.containers.0.securityContext.privileged": False},
    ),
    Proof(
        "api-not-served",
        deployed(manifest("PodDisruptionBudget", "web", "spec: {minAvailable: 1}", api="«policy/v1beta1→policy/v1»")),
        then={"PodDisruptionBudget/web apiVersion": "policy/v1"},
    ),
    Proof(
        "application-not-watched",
        root(settings(), child(namespace="«default→argocd»")),
        "set metadata.namespace to argocd",
        {"Application/shop metadata.namespace": "argocd"},
    ),
    Proof(
        "child-rewritten",
        root(child(text="path: m«\ndirectory: {recurse: false}→»")),
        "leave directory out",
        {"Application/shop spec.source.directory.recurse": GONE},
    ),
    Proof(
        "child-waves-not-awaited",
        root(
            settings(f"a: b«→\n{HEALTH}: return {{}}»"),
            child(),
            child("web", "path: web", metadata=f"annotations: {{{ARGO}/sync-wave: '2'}}"),
        )
        | {"web/a.yaml": config_map("web")},
        f"add {HEALTH} to argocd-cm",
        {f"ConfigMap/argocd-cm data.{HEALTH}": "return {}"},
    ),
    Proof("cluster-unknown", source("path: m", cluster="«server: in-cluster→name: in-cluster»")),
    Proof(
        "crd-field-too-new",
        deployed(
            printers("trays: {type: integer}, duplex: {type: boolean}"),
            printer("trays: 1«, duplex: true→»"),
            spec=SERVER_SIDE,
        ),
        "use the field in a later commit",
        {"Printer/hall spec.duplex": GONE},
        base={"m/objects.yaml": stream(printers(), printer())},
    ),
    Proof(
        "crd-missing",
        chart(printer(), files={"crds/printers.yaml": printers()})
        | {"app.yaml": application("path: chart«\nhelm: {skipCrds: true}→»", to="default")},
        "skipCrds",
        {"CustomResourceDefinition/printers.example.com": ADDED},
    ),
    Proof(
        "field-dropped",
        deployed(deployment(container="«workingDri→workingDir»: /a, ")),
        then={f"{POD}.containers.0.workingDri": GONE, f"{POD}.containers.0.workingDir": "/a"},
    ),
    Proof(
        "field-immutable",
        deployed(deployment("minReadySeconds: 1\n  ", selector="app: web«, tier: a→»")),
        "keep",
        {"Deployment/web spec.selector.matchLabels.tier": GONE},
        base={"m/objects.yaml": deployment()},
    ),
    Proof(
        "ignore-matches-nothing",
        deployed(deployment(), spec="ignoreDifferences: [{«→group: apps, »kind: Deployment, jsonPointers: [/spec]}]"),
        "write group: apps",
    ),
    Proof(
        "ignore-matches-nothing",
        deployed(
            deployment(),
            spec="ignoreDifferences:\n- group: apps\n  kind: Deployment\n  jsonPointers:\n"
            "  - /spec/template/spec/«containers[0]→containers/0»/image",
        ),
    ),
    Proof(
        "kind-excluded",
        deployed("«" + manifest("Lease", "a", api="coordination.k8s.io/v1") + "→»"),
        "leave it to the program that uses it",
        {"Lease/a": GONE},
    ),
    Proof(
        "metadata-pasted",
        deployed(manifest("ConfigMap", "a", metadata="labels: {a: b}«\nresourceVersion: '7'→»")),
        "remove metadata.resourceVersion",
        {"ConfigMap/a metadata.resourceVersion": GONE},
    ),
    Proof(
        "namespace-missing",
        {
            "app.yaml": application("path: m", to="shop", spec="«→syncPolicy: {syncOptions: [CreateNamespace=true]}»"),
            "m/probe.yaml": config_map(),
        },
        "add the sync option CreateNamespace=true",
    ),
    Proof(
        "object-refused",
        deployed(deployment(container="resources: {limits: {memory: «128MB→128Mi»}}, ")),
        then={f"{POD}.containers.0.resources.limits.memory": "128Mi"},
    ),
    Proof(
        "object-refused",
        deployed(deployment().replace("image: a", "image: 'a« →»'")),
        "remove the space",
        {f"{POD}.containers.0.image": "a"},
    ),
    Proof(
        "object-shared",
        chart(config_map("«→{{ .Release.Name }}-»probe"))
        | {"app.yaml": stream(child("a", "path: chart"), child("b", "path: chart"))},
        "put the release's name in the object's",
        {PROBE: GONE, "ConfigMap/a-probe": ADDED, "ConfigMap/b-probe": ADDED},
    ),
    Proof(
        "objects-collide",
        deployed(
            manifest("Service", "a", "spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}"),
            manifest("Service", "b", "spec: {type: NodePort, ports: [{port: 80, nodePort: «30080→30081»}]}"),
        ),
        "choose another node port",
        {"Service/b spec.ports.0.nodePort": 30081},
    ),
    Proof(
        "project-forbids",
        source("path: m", project(repos="'https://git.example.com/«*→**»'"), project="team", namespace="argocd"),
        "write ** for *",
    ),
    Proof("project-unknown", source("path: m", project(), project="«teams→team»", namespace="argocd"), "write team"),
    Proof(
        "replicas-autoscaled",
        deployed(
            deployment("«replicas: 1\n  →»"), manifest("HorizontalPodAutoscaler", "web", SCALER, api="autoscaling/v2")
        ),
        "leave spec.replicas out",
        {"Deployment/web spec.replicas": GONE},
    ),
    Proof(
        "replicas-autoscaled",
        deployed(
            deployment("replicas: 1\n  "),
            manifest("HorizontalPodAutoscaler", "web", SCALER, api="autoscaling/v2"),
            spec="ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]\n"
            "«→syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}»",
        ),
        "add the sync option RespectIgnoreDifferences=true",
    ),
    Proof(
        "service-account-missing",
        deployed(manifest("ServiceAccount", "migrator"), deployment(pod="serviceAccountName: «migrater→migrator», ")),
        then={f"{POD}.serviceAccountName": "migrator"},
    ),
    Proof(
        "sync-option-ignored",
        source("path: m", spec="syncPolicy: {syncOptions: [«CreateNamespace=True→CreateNamespace=true»]}"),
    ),
    Proof(
        "sync-waits-forever",
        deployed(
            manifest("ServiceAccount", "own", metadata=f"«→{PRE_SYNC}»"),
            manifest("Job", "a", JOB, api="batch/v1", metadata=PRE_SYNC),
        ),
        "make ServiceAccount/own a PreSync hook too",
        {f"ServiceAccount/own metadata.annotations.{ARGO}/hook": "PreSync"},
    ),
    Proof(
        "application-deleted",
        root(child(), spec=PRUNES)
        | {"apps/web.yaml": f"«→{child('web', 'path: web', metadata=FINALIZER)}»", "web/a.yaml": config_map("web")},
        "undo the change",
        {"Application/web": ADDED, "ConfigMap/web": ADDED},
        base={"apps/web.yaml": child("web", "path: web", metadata=FINALIZER)},
    ),
    Proof(
        "chart-loses-claim",
        chart(claim("«store→data»"), version="1.1.0"),
        "undo this",
        base=chart(claim("data")),
    ),
    Proof(
        "data-pruned",
        deployed(claim("«store→data»"), spec=PRUNES),
        "keep",
        RENAMED,
        base={"m/objects.yaml": claim("data")},
    ),
    Proof(
        "source-renders-nothing",
        chart("{{ if .Values.enabled }}\n" + config_map() + "{{ end }}\n", "enabled: «false→true»\n")
        | {"app.yaml": application("path: chart", to="default", spec=PRUNES)},
        "undo the change",
        {PROBE: ADDED},
        base={"chart/values.yaml": "enabled: true\n"},
    ),
    Proof(
        "claim-waits-for-pod",
        deployed(
            manifest("PersistentVolumeClaim", "data", CLAIM, metadata=f"annotations: {{{ARGO}/sync-wave: '«-1→0»'}}"),
            deployment(pod="volumes: [{name: a, persistentVolumeClaim: {claimName: data}}], "),
        ),
        then={f"PersistentVolumeClaim/data metadata.annotations.{ARGO}/sync-wave": "0"},
    ),
    Proof(
        "field-taken-over",
        deployed(
            manifest(
                "ClusterRole",
                "team",
                "aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}«\nrules: []→»",
                api="rbac.authorization.k8s.io/v1",
            )
        ),
        "rules",
        {"ClusterRole/team rules": GONE},
    ),
    Proof(
        "hook-not-run",
        deployed(manifest("Job", "a", PLAIN_JOB, api="batch/v1", metadata=PRE_SYNC), spec=PRUNES)
        | {"m/probe.yaml": f"«→{config_map()}»"},
        "ConfigMap",
        {PROBE: ADDED},
    ),
    Proof(
        "object-expires",
        deployed(manifest("Job", "a", PLAIN_JOB.replace("{", "{«ttlSecondsAfterFinished: 5, →»", 1), api="batch/v1")),
        "leave ttlSecondsAfterFinished out",
        {"Job/a spec.ttlSecondsAfterFinished": GONE},
    ),
    Proof(
        "settings-unread",
        root(settings(f"{IGNORED}.«Deployment→apps_Deployment»: 'jsonPointers: [/spec]'")),
        "GROUP_Deployment",
        {
            f"ConfigMap/argocd-cm data.{IGNORED}.Deployment": GONE,
            f"ConfigMap/argocd-cm data.{IGNORED}.apps_Deployment": "jsonPointers: [/spec]",
        },
    ),
    Proof(
        "sync-window-broken",
        source("path: m", project(more=WINDOW), project="team", namespace="argocd"),
    ),
    Proof(
        "claim-replaced",
        deployed(claim("data"), spec="«syncPolicy: {syncOptions: [Replace=true]}→»"),
        "move Replace=true to the objects that need it",
    ),
    Proof(
        "statefulset-name-too-long",
        deployed(
            deployment("serviceName: web\n  ")
            .replace("Deployment", "StatefulSet")
            .replace("name: web", f"name: «w→»{'w' * 52}")
        ),
        "shorten the name from 53 to 52",
        {f"StatefulSet/{'w' * 53}": GONE, f"StatefulSet/{'w' * 52}": ADDED},
    ),
]
