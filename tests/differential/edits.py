"""What people do to the objects of an Application. Each edit changes the list, and mostly its first object."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, TypeVar

from tests.differential.chance import Chance
from tests.differential.charts import BINDINGS, CRD, POD_OWNERS, ROLES, Object, defines

T = TypeVar("T")
Change = Callable[[Chance, list[Object]], None]
CUSTOM = "a custom resource"
_SELECTING = ("Deployment", "StatefulSet", "DaemonSet")
# What the live cluster decides, and a schema, which has so many places that it would draw every edit.
_LEFT_ALONE = ("namespace", "openAPIV3Schema")
_QUANTITIES = ("64Mi", "1024Mi", "0.5Gi", "1e3", "1000m", "0.1", 0.5, 1, "2", "1.5G", "0.0001", "128MB", "1GB", "512mi",
               "1 Gi", "100M", "1K", "-1", "", "10Gi")  # fmt: skip
_LABEL_VALUES = (
    "1.2.3+build",
    "x" * 64,
    "x" * 63,
    "two words",
    "team/shop",
    "-rc",
    "",
    "v1_2.b",
    "é",
    3,
    1.5,
    True,
    None,
)
_LABEL_KEYS = ("tier", "example.com/tier", "a/b/c", "Example.com/tier", "my key", "k" * 64, "tier_", "Tier")
_VERSIONS = ("v1beta1", "v1alpha1", "v1beta2", "v2", "v1", "V1")


class DoesNotFit(Exception):
    """The objects have no place for this edit."""


class Edit(NamedTuple):
    change: Change
    kinds: Sequence[str]
    """Those that the first object may have; none for any."""
    weight: int


HARMLESS: list[Edit] = []
RISKY: list[Edit] = []


def _edit(among: list[Edit], *kinds: str, weight: int = 1) -> Callable[[Change], Change]:
    def register(change: Change) -> Change:
        among.append(Edit(change, kinds, weight))
        return change

    return register


class _Place(NamedTuple):
    holder: Any
    key: str | int
    above: _Place | None

    @property
    def value(self) -> Any:
        return self.holder[self.key]

    def set(self, value: Any) -> None:
        self.holder[self.key] = value


def _places(value: Any, above: _Place | None = None) -> Iterator[_Place]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if key not in _LEFT_ALONE and (above or key not in ("apiVersion", "kind")):
            yield (place := _Place(value, key, above))
            # Every chart has half a dozen labels in each place, which are all alike.
            inner = list(_places(value[key], place))
            yield from inner[:1] if key in ("labels", "matchLabels", "annotations") else inner


def _pick(chance: Chance, options: Sequence[T]) -> T:
    if not options:
        raise DoesNotFit
    return chance.choice(options)


def _place(chance: Chance, item: Object, fits: Callable[[_Place], Any] = lambda _: True) -> _Place:
    return _pick(chance, [place for place in _places(item) if fits(place)])


def _below(holder: Object, *keys: str) -> Object:
    """The map at these keys, made where it is missing."""
    for key in keys:
        holder[key] = holder.get(key) or {}
        holder = holder[key]
    return holder


def _append(holder: Object, key: str, entry: Any) -> None:
    holder[key] = [*(holder.get(key) or ()), entry]


def _template(item: Object) -> Object:
    return (item["spec"]["jobTemplate"] if item["kind"] == "CronJob" else item)["spec"]["template"]


def _container(chance: Chance, item: Object) -> Object:
    return _pick(chance, _template(item)["spec"].get("containers") or ())


def _other_type(chance: Chance, value: Any) -> Any:
    if isinstance(value, dict):
        return chance.choice(([value], [f"{key}={inner}" for key, inner in value.items()], "none"))
    if isinstance(value, list):
        return value[0] if value else {}
    if isinstance(value, str):
        return int(value) if value.isdecimal() else chance.choice((8080, True, 1.5, [value]))
    return chance.choice((str(value).lower(), str(value).lower(), float(value or 0), [value]))


@_edit(HARMLESS, *POD_OWNERS, weight=2)
def new_image(chance, objects):
    _container(chance, objects[0])["image"] = f"example.com/app:{chance.randint(1, 9)}.0.0"


@_edit(HARMLESS, "Deployment", "StatefulSet")
def new_replicas(chance, objects):
    objects[0]["spec"]["replicas"] = chance.choice((0, 3, 5))


@_edit(HARMLESS, weight=2)
def new_label_or_annotation(chance, objects):
    _below(objects[0], "metadata", chance.choice(("labels", "annotations")))["example.com/team"] = "shop"


@_edit(HARMLESS, *POD_OWNERS)
def new_variable(chance, objects):
    _append(_container(chance, objects[0]), "env", {"name": "FEATURE", "value": chance.choice(("on", "1", ""))})


@_edit(HARMLESS, *POD_OWNERS)
def new_placement(chance, objects):
    pod = _template(objects[0])["spec"]
    _append(pod, "tolerations", {"key": "spot", "operator": "Exists"})
    _below(pod, "nodeSelector")["pool"] = chance.choice(("blue", "green"))


@_edit(HARMLESS, "ConfigMap", "Secret")
def new_key(chance, objects):
    _below(objects[0], "data")["greeting"] = base64.b64encode(chance.randbytes(6)).decode()


@_edit(HARMLESS)
def reordered_list(chance, objects):
    _place(chance, objects[0], lambda place: isinstance(place.value, list) and len(place.value) > 1).value.reverse()


@_edit(HARMLESS)
def new_object(chance, objects):
    name = f"extra-{chance.randint(0, 999)}"
    objects.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": "b"}})


@_edit(RISKY, weight=7)
def wrong_type(chance, objects):
    place = _place(chance, objects[0])
    place.set(_other_type(chance, place.value))


@_edit(RISKY, weight=4)
def null(chance, objects):
    _place(chance, objects[0]).set(None)


@_edit(RISKY, weight=3)
def emptied(chance, objects):
    place = _place(chance, objects[0], lambda place: place.value)
    place.set(type(place.value)())


@_edit(RISKY, weight=5)
def removed_field(chance, objects):
    place = _place(chance, objects[0])
    del place.holder[place.key]


@_edit(RISKY, weight=3)
def unknown_field(chance, objects):
    maps = [objects[0], *(place.value for place in _places(objects[0]) if isinstance(place.value, dict))]
    chance.choice(maps)[chance.choice(("enabled", "extra"))] = chance.choice(
        (True, "yes", {"a": "b"}, False, {}, [], None)
    )


@_edit(RISKY, weight=3)
def misspelt_field(chance, objects):
    holder, key, _ = _place(chance, objects[0], lambda place: isinstance(place.key, str))
    holder[chance.choice((key[:-1], f"{key}s", key.lower(), key[0].upper() + key[1:]))] = holder.pop(key)


@_edit(RISKY, weight=3)
def misplaced_field(chance, objects):
    holder, key, above = _place(chance, objects[0], lambda place: isinstance(place.key, str) and place.above)
    outer = above.holder if isinstance(above.holder, dict) else above.above.holder
    moved = holder.pop(key)
    maps = [value for value in (outer, *holder.values()) if isinstance(value, dict) and key not in value]
    _pick(chance, maps)[key] = moved


@_edit(RISKY, weight=2)
def misspelt_value(chance, objects):
    place = _place(chance, objects[0], lambda place: isinstance(place.value, str) and place.value[:1].isalpha())
    place.set(chance.choice((place.value.lower(), place.value.upper(), f"{place.value} ", f"{place.value}s")))


@_edit(RISKY, weight=2)
def other_number(chance, objects):
    _place(chance, objects[0], lambda place: type(place.value) is int).set(chance.choice((0, -1, 7, 70000, 2**31)))


@_edit(RISKY, *POD_OWNERS, "Service", "Ingress", *BINDINGS, CUSTOM, weight=5)
def repeated_entry(chance, objects):
    place = _place(chance, objects[0], lambda place: isinstance(place.key, int) and isinstance(place.value, dict))
    place.holder.append(copy := deepcopy(place.value))
    if chance.maybe(0.6):
        copy[_pick(chance, [key for key in copy if isinstance(copy[key], str)])] += "2"


@_edit(RISKY, *POD_OWNERS, weight=2)
def repeated_variable(chance, objects):
    container = _container(chance, objects[0])
    for value in ("info", chance.choice(("info", "debug"))):
        _append(container, "env", {"name": "LEVEL", "value": value})


@_edit(RISKY, *POD_OWNERS, weight=4)
def quantity(chance, objects):
    resources = _below(_container(chance, objects[0]), "resources")
    for side in chance.choice((["requests"], ["limits"], ["requests", "limits"])):
        _below(resources, side)[chance.mostly(("memory", "cpu"), ("mem", "gpu"))] = chance.choice(_QUANTITIES)


@_edit(RISKY, weight=4)
def renamed(chance, objects):
    name = objects[0]["metadata"]["name"]
    names = (f"{name}-2", f"{name}-2", f"{name}.v2", f"{name}_2", f"{name}-EU", f"1{name}", f"{name}-", f"{name}:a")
    objects[0]["metadata"]["name"] = chance.choice((*names, name.ljust(60, "x"), name.ljust(70, "x")))


@_edit(RISKY, weight=4)
def odd_label(chance, objects):
    in_pod = objects[0]["kind"] in POD_OWNERS and chance.maybe(0.6)
    holder = _template(objects[0]) if in_pod else objects[0]
    entries = _below(holder, "metadata", chance.choice(("labels", "labels", "annotations")))
    entries.update(chance.choice(({"tier": chance.choice(_LABEL_VALUES)}, {chance.choice(_LABEL_KEYS): "web"})))


@_edit(RISKY, weight=2)
def other_api_version(chance, objects):
    group, slash, version = objects[0]["apiVersion"].rpartition("/")
    others = [f"{group}{slash}{other}" for other in _VERSIONS if other != version]
    objects[0]["apiVersion"] = chance.choice((*others, "extensions/v1beta1", version if group else "core/v1"))


@_edit(RISKY, weight=2)
def removed_object(chance, objects):
    del objects[_pick(chance, range(len(objects)) if len(objects) > 1 else ())]


@_edit(RISKY, *_SELECTING, weight=3)
def other_selector(chance, objects):
    selector = _below(objects[0], "spec", "selector", "matchLabels")
    labels, key = _below(_template(objects[0]), "metadata", "labels"), chance.choice([*selector, "track"])
    for changed in chance.choice(([selector, labels], [selector, labels], [selector], [labels])):
        changed[key] = "stable"


@_edit(RISKY, "StatefulSet", weight=2)
def other_storage(chance, objects):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "20Gi"}}}
    claims = [{"metadata": {"name": "cache"}, "spec": claim}, *(objects[0]["spec"].get("volumeClaimTemplates") or ())]
    changes = ({"volumeClaimTemplates": claims}, {"serviceName": "other"}, {"podManagementPolicy": "Parallel"})
    objects[0]["spec"] |= chance.choice((*changes, changes[0], {"minReadySeconds": 5}))


@_edit(RISKY, "PersistentVolumeClaim")
def other_claim(chance, objects):
    objects[0]["spec"] |= chance.choice(({"accessModes": ["ReadWriteMany"]}, {"volumeMode": "Block"}))


@_edit(RISKY, "Deployment")
def other_strategy(chance, objects):
    limits = {"maxSurge": chance.choice((0, 1, "50%", "1")), "maxUnavailable": chance.choice((0, "25%"))}
    objects[0]["spec"]["strategy"] = chance.choice(({"type": "Recreate"}, {"rollingUpdate": limits}))


@_edit(RISKY, "Service", weight=3)
def other_service(chance, objects):
    types = [{"type": name} for name in ("NodePort", "LoadBalancer", "ClusterIP", "ExternalName")]
    external = {"type": "ExternalName", "externalName": "db.example.com"}
    objects[0]["spec"] |= chance.choice((*types, external, {"clusterIP": "None"}, {"externalTrafficPolicy": "Local"}))


@_edit(RISKY, "Service", *_SELECTING, weight=3)
def new_port(chance, objects):
    is_service = objects[0]["kind"] == "Service"
    holder, key = (objects[0]["spec"], "port") if is_service else (_container(chance, objects[0]), "containerPort")
    port = {key: chance.choice([9999, *(port.get(key) for port in holder.get("ports") or ())])}
    port |= chance.choice(({"name": "admin"}, {"name": "admin"}, {"name": "prometheus-metrics"}, {"name": "Admin"}, {}))
    _append(holder, "ports", port | chance.choice(({}, {"protocol": "TCP"}, {"protocol": "UDP"})))


@_edit(RISKY, *POD_OWNERS, weight=2)
def other_pod(chance, objects):
    container, pod = _container(chance, objects[0]), _template(objects[0])["spec"]
    match chance.randrange(5):
        case 0:
            _append(container, "volumeMounts", {"name": "scratch", "mountPath": "/scratch"})
            if chance.maybe(0.5):
                _append(pod, "volumes", {"name": "scratch", "emptyDir": {}})
        case 1:
            container["readinessProbe"] = chance.choice((container.get("readinessProbe") or {}, {})) | {
                "grpc": {"port": 9}
            }
        case 2:
            variable = _pick(chance, container.get("env") or ())
            variable |= (
                {"value": "fixed"}
                if "valueFrom" in variable
                else {"valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
            )
        case 3:
            pod["restartPolicy"] = chance.choice(("Always", "Never", "OnFailure"))
        case _:
            pod |= chance.choice(({"hostNetwork": True}, {"hostNetwork": False}, {"serviceAccount": "old"}))


@_edit(RISKY, "Secret", weight=2)
def other_secret(chance, objects):
    changes = ({"data": {"user": "not base64!"}}, {"stringData": {"user": "shop"}}, {"stringData": {"pin": 1234}})
    objects[0] |= chance.choice((*changes, {"type": "kubernetes.io/tls"}, {"type": "example.com/key"}))


@_edit(RISKY, "ConfigMap", "Secret")
def frozen_data(chance, objects):
    objects[0]["immutable"] = True
    if chance.maybe(0.5):
        new_key(chance, objects)


@_edit(RISKY, "ConfigMap", weight=2)
def large_data(chance, objects):
    line = chance.choice(("0123456789abcde\n", '{"a": "<b>cd"},\n'))
    _below(objects[0], "data")["dump"] = line * (chance.choice((150, 230, 270, 400, 1100)) * 1000 // len(line))


@_edit(RISKY, *ROLES, weight=2)
def other_rules(chance, objects):
    rules = objects[0].get("rules") or []
    nodes = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}
    odd = ({"nonResourceURLs": ["/metrics"], "verbs": ["get"]}, nodes | {"verbs": []}, nodes | {"apiGroups": []})
    objects[0]["rules"] = chance.choice(
        (rules[1:], rules[:-1], [*rules, nodes], [nodes, *rules], [*rules, chance.choice(odd)])
    )


@_edit(RISKY, *BINDINGS, weight=3)
def other_binding(chance, objects):
    subjects = [{"kind": kind, "name": "ops"} for kind in ("Group", "User", "ServiceAccount", "Team")]
    match chance.randrange(3):
        case 0:
            objects[0]["roleRef"] |= chance.choice(({"name": "view"}, {"kind": "ClusterRole"}, {"kind": "Role"}))
        case 1:
            objects[0]["subjects"] = [chance.choice(subjects)]
        case _:
            _append(objects[0], "subjects", chance.choice(subjects))


@_edit(RISKY, CUSTOM, weight=4)
def other_definition(chance, objects):
    resource = objects[0]
    spec = next(item["spec"] for item in objects if item["kind"] == CRD and defines(item, resource))
    version = _pick(
        chance, [entry for entry in spec["versions"] if resource["apiVersion"].endswith(f"/{entry['name']}")]
    )
    schema = _below(version, "schema", "openAPIV3Schema", "properties", "spec")
    properties = _below(schema, "properties")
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
            _append(spec["names"], "shortNames", chance.choice(("abc", "ABC")))
