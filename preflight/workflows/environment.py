"""How the controller merges `mainContainer.env` and `envFrom` into a template's container."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

from preflight.documents.nodes import Mapping, Node, node_from
from preflight.workflows.controllers import Controller, go_get, text_of
from preflight.workflows.specs import Spec, Template
from preflight.workflows.versions import POD_FIELDS, Behaviour, EnvMerge, behaviours

FIELDS = ("env", "envFrom")
_EXECUTOR_TYPES = ("resource", "data")


class Container(NamedTuple):
    """A main container of a template. `node` is the `resource` or `data` block where the executor is that."""

    spec: Spec
    template: Template
    node: Node
    written_at: Node

    @property
    def is_executor(self) -> bool:
        return self.template.pod_type in _EXECUTOR_TYPES

    @property
    def title(self) -> str:
        member = f"/{self.node.string_at('name')}" if self.template.pod_type == "containerSet" else ""
        return self.template.name + member


class Slot(NamedTuple):
    """An entry of the Pod's list, and the entries that it is made of."""

    own: Node | None
    default: Node | None

    @property
    def entry(self) -> dict[str, Any]:
        """Go leaves out empty fields, so whatever the container does not set survives from the default."""
        merged: dict[str, Any] = {}
        for node in filter(None, (self.default, self.own)):
            for key, entry in node.entries_at().items():
                if key == "valueFrom" and isinstance(entry.value, Mapping):
                    merged[key] = merged.get(key, {}) | {k: v for k, v in entry.value.plain().items() if v is not None}
                elif key != "valueFrom" and (value := text_of(entry.value) or entry.value.plain()):
                    merged[key] = value
        return merged

    @property
    def sources(self) -> list[str]:
        entry = self.entry
        return [key for key in ("value", "configMapRef", "secretRef") if key in entry] + [*entry.get("valueFrom", ())]

    @property
    def is_invalid(self) -> bool:
        """Whether the merge gives two sources to one entry, which Kubernetes refuses."""
        return all(self) and len(self.sources) > 1 and all(len(Slot(node, None).sources) == 1 for node in self)

    @property
    def takes_foreign_value(self) -> bool:
        if not self.own or not self.default or self.own.string_at("name") == self.default.string_at("name"):
            return False
        return bool(self.sources) and not Slot(self.own, None).sources


class Merge(NamedTuple):
    """A container's `env` or `envFrom` in the Pod, for each way in which the controller may behave."""

    container: Container
    field: str
    controller: Controller
    outcomes: dict[Behaviour, list[Slot]]


def merges(specs: Iterable[Spec]) -> Iterator[Merge]:
    for spec in specs:
        for controller, field in product(spec.controllers, FIELDS):
            for container in main_containers(spec) if defaults_of(controller, field) else ():
                ways = behaviours(controller.versions)
                outcomes = {way: merged(container, field, controller, way) for way in ways}
                yield Merge(container, field, controller, outcomes)


def main_containers(spec: Spec) -> Iterator[Container]:
    for template in spec.templates:
        kind = template.pod_type
        if kind == "containerSet":
            for member in template.node.items_at(kind, "containers"):
                yield Container(spec, template, member, member)
        elif kind:
            key, node = template.node.entries_at()[kind]
            yield Container(spec, template, node, key)


def defaults_of(controller: Controller, field: str) -> list[Node]:
    node = controller.setting("mainContainer", field)
    return node.items_at() if node else []


def merged(container: Container, field: str, controller: Controller, behaviour: Behaviour) -> list[Slot]:
    """The container's `env` or `envFrom` in the Pod, before the controller appends its own variables."""
    own = _own_entries(container, field, controller, behaviour)
    defaults = defaults_of(controller, field) if behaviour.env_merge is not EnvMerge.NONE else []
    if not own:
        return [Slot(None, default) for default in defaults]
    if behaviour.env_merge is EnvMerge.BY_POSITION:
        return [Slot(entry, defaults[i] if i < len(defaults) else None) for i, entry in enumerate(own)]
    if field == "envFrom":
        return [Slot(entry, None) for entry in own]  # It has no merge key, so it is replaced.
    by_name = {default.string_at("name"): default for default in defaults}
    slots = [Slot(entry, by_name.pop(entry.string_at("name"), None)) for entry in own]
    return slots + [Slot(None, default) for default in by_name.values()]


def _own_entries(container: Container, field: str, controller: Controller, behaviour: Behaviour) -> list[Node]:
    if container.is_executor:
        return _executor_env(container.written_at, controller, behaviour) if field == "env" else []
    own = container.node.items_at(field)
    path = ("templateDefaults", container.template.pod_type or "", field)
    shared = go_get(container.spec.node, *path) or controller.setting("workflowDefaults", "spec", *path)
    if shared is None or (own and field == "envFrom"):
        return own
    names = {entry.string_at("name") for entry in own}
    return own + [entry for entry in shared.items_at() if entry.string_at("name") not in names]


def _executor_env(at: Node, controller: Controller, behaviour: Behaviour) -> list[Node]:
    entries: list[dict[str, Any]] = [
        {"name": name, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": POD_FIELDS[name]}}}
        if name in POD_FIELDS
        else {"name": name, "value": "set-by-the-controller"}
        for name in behaviour.executor_env
    ]
    if not behaviour.executor_env_is_whole:
        return [node_from(entry, at) for entry in entries]
    if controller.instance_id or controller.instance_id_unknown:
        entries.append({"name": "ARGO_INSTANCE_ID", "value": "set-by-the-controller"})
    configured = controller.setting("executor", "env")
    return [node_from(entry, at) for entry in entries] + (configured.items_at() if configured else [])
