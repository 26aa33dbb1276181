"""Edits that are meant, each to the fields of a kind where a sync is known to go wrong."""

from copy import deepcopy

from tests.differential.syncs.charts import BINDINGS, CRD, POD_OWNERS, ROLES, defines
from tests.differential.syncs.edits import CUSTOM, Edits, append, below, pick, pod_template, some_container
from tests.differential.syncs.routine import new_key

RISKS = Edits()
_SELECTING = ("Deployment", "StatefulSet", "DaemonSet")
_QUANTITIES = ("64Mi", "1024Mi", "0.5Gi", "1e3", "1000m", "0.1", 0.5, 1, "2", "1.5G", "0.0001", "128MB", "1GB", "512mi",
               "1 Gi", "100M", "1K", "-1", "", "10Gi")  # fmt: skip


@RISKS.add(*POD_OWNERS, weight=2)
def repeated_variable(chance, objects):
    container = some_container(chance, objects[0])
    for value in ("info", chance.choice(("info", "debug"))):
        append(container, "env", {"name": "LEVEL", "value": value})


@RISKS.add(*POD_OWNERS, weight=4)
def quantity(chance, objects):
    resources = below(some_container(chance, objects[0]), "resources")
    for side in chance.choice((["requests"], ["limits"], ["requests", "limits"])):
        below(resources, side)[chance.mostly(("memory", "cpu"), ("mem", "gpu"))] = chance.choice(_QUANTITIES)


@RISKS.add(*_SELECTING, weight=3)
def other_selector(chance, objects):
    selector = below(objects[0], "spec", "selector", "matchLabels")
    labels, key = below(pod_template(objects[0]), "metadata", "labels"), chance.choice([*selector, "track"])
    for changed in chance.choice(([selector, labels], [selector, labels], [selector], [labels])):
        changed[key] = "stable"


@RISKS.add("StatefulSet", weight=2)
def other_storage(chance, objects):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "20Gi"}}}
    claims = [{"metadata": {"name": "cache"}, "spec": claim}, *(objects[0]["spec"].get("volumeClaimTemplates") or ())]
    changes = ({"volumeClaimTemplates": claims}, {"serviceName": "other"}, {"podManagementPolicy": "Parallel"})
    objects[0]["spec"] |= chance.choice((*changes, changes[0], {"minReadySeconds": 5}))


@RISKS.add("PersistentVolumeClaim")
def other_claim(chance, objects):
    objects[0]["spec"] |= chance.choice(({"accessModes": ["ReadWriteMany"]}, {"volumeMode": "Block"}))


@RISKS.add("Deployment")
def other_strategy(chance, objects):
    limits = {"maxSurge": chance.choice((0, 1, "50%", "1")), "maxUnavailable": chance.choice((0, "25%"))}
    objects[0]["spec"]["strategy"] = chance.choice(({"type": "Recreate"}, {"rollingUpdate": limits}))


@RISKS.add("Service", weight=3)
def other_service(chance, objects):
    types = [{"type": name} for name in ("NodePort", "LoadBalancer", "ClusterIP", "ExternalName")]
    external = {"type": "ExternalName", "externalName": "db.example.com"}
    objects[0]["spec"] |= chance.choice((*types, external, {"clusterIP": "None"}, {"externalTrafficPolicy": "Local"}))


@RISKS.add("Service", *_SELECTING, weight=3)
def new_port(chance, objects):
    is_service = objects[0]["kind"] == "Service"
    holder, key = (objects[0]["spec"], "port") if is_service else (some_container(chance, objects[0]), "containerPort")
    port = {key: chance.choice([9999, *(port.get(key) for port in holder.get("ports") or ())])}
    port |= chance.choice(({"name": "admin"}, {"name": "admin"}, {"name": "prometheus-metrics"}, {"name": "Admin"}, {}))
    append(holder, "ports", port | chance.choice(({}, {"protocol": "TCP"}, {"protocol": "UDP"})))


@RISKS.add(*POD_OWNERS, weight=2)
def other_pod(chance, objects):
    container, pod = some_container(chance, objects[0]), pod_template(objects[0])["spec"]
    match chance.randrange(5):
        case 0:
            append(container, "volumeMounts", {"name": "scratch", "mountPath": "/scratch"})
            if chance.maybe(0.5):
                append(pod, "volumes", {"name": "scratch", "emptyDir": {}})
        case 1:
            container["readinessProbe"] = chance.choice((container.get("readinessProbe") or {}, {})) | {
                "grpc": {"port": 9}
            }
        case 2:
            variable = pick(chance, container.get("env") or ())
            variable |= (
                {"value": "fixed"}
                if "valueFrom" in variable
                else {"valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
            )
        case 3:
            pod["restartPolicy"] = chance.choice(("Always", "Never", "OnFailure"))
        case _:
            pod |= chance.choice(({"hostNetwork": True}, {"hostNetwork": False}, {"serviceAccount": "old"}))


@RISKS.add("Secret", weight=2)
def other_secret(chance, objects):
    changes = ({"data": {"user": "not base64!"}}, {"stringData": {"user": "shop"}}, {"stringData": {"pin": 1234}})
    objects[0] |= chance.choice((*changes, {"type": "kubernetes.io/tls"}, {"type": "example.com/key"}))


@RISKS.add("ConfigMap", "Secret")
def frozen_data(chance, objects):
    objects[0]["immutable"] = True
    if chance.maybe(0.5):
        new_key(chance, objects)


@RISKS.add("ConfigMap", weight=2)
def large_data(chance, objects):
    line = chance.choice(("0123456789abcde\n", '{"a": "<b>cd"},\n'))
    below(objects[0], "data")["dump"] = line * (chance.choice((150, 230, 270, 400, 1100)) * 1000 // len(line))


@RISKS.add(*ROLES, weight=2)
def other_rules(chance, objects):
    rules = objects[0].get("rules") or []
    nodes = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}
    odd = ({"nonResourceURLs": ["/metrics"], "verbs": ["get"]}, nodes | {"verbs": []}, nodes | {"apiGroups": []})
    objects[0]["rules"] = chance.choice(
        (rules[1:], rules[:-1], [*rules, nodes], [nodes, *rules], [*rules, chance.choice(odd)])
    )


@RISKS.add(*BINDINGS, weight=3)
def other_binding(chance, objects):
    subjects = [{"kind": kind, "name": "ops"} for kind in ("Group", "User", "ServiceAccount", "Team")]
    match chance.randrange(3):
        case 0:
            objects[0]["roleRef"] |= chance.choice(({"name": "view"}, {"kind": "ClusterRole"}, {"kind": "Role"}))
        case 1:
            objects[0]["subjects"] = [chance.choice(subjects)]
        case _:
            append(objects[0], "subjects", chance.choice(subjects))


@RISKS.add(CUSTOM, weight=4)
def other_definition(chance, objects):
    resource = objects[0]
    spec = next(item["spec"] for item in objects if item["kind"] == CRD and defines(item, resource))
    version = pick(
        chance, [entry for entry in spec["versions"] if resource["apiVersion"].endswith(f"/{entry['name']}")]
    )
    schema = below(version, "schema", "openAPIV3Schema", "properties", "spec")
    properties = below(schema, "properties")
    match chance.randrange(6):
        case 0:
            properties["note"] = {"type": "string"} | chance.choice(({}, {"default": "none"}, {"default": 1}))
        case 1:
            properties["note"] = chance.choice(({"description": "Has no type."}, {"type": "text"}, {"type": "array"}))
        case 2:
            spec["versions"].append(deepcopy(version) | {"name": "v9", "storage": chance.maybe(0.3)})
        case 3:
            version["name"] = "v9"
            resource["apiVersion"] = f"{spec['group']}/v9"
        case 4:
            spec["scope"] = "Cluster" if spec["scope"] == "Namespaced" else "Namespaced"
        case _:
            append(spec["names"], "shortNames", chance.choice(("abc", "ABC")))
