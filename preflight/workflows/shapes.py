"""Compares a document with the Go types that it is decoded into: which keys they have, and what each one takes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, Sequence, is_null
from preflight.model.words import shortened
from preflight.workflows.controllers import text_of
from preflight.workflows.versions import ENDLESS, Span, Version, facts


class Key(NamedTuple):
    name: str
    shape: str
    """A type's name, one of `_SINGLE_VALUES` or `any`, after any number of `[]` for a list and `{}` for a map."""
    changes: tuple[Version, ...] = ()
    """The releases that added and removed the key, in turn. Empty if it was always there."""

    def exists_in(self, version: Version) -> bool:
        return not self.changes or sum(change <= version for change in self.changes) % 2 == 1

    def presence(self, span: Span) -> set[bool]:
        """Whether the key exists, over all the releases of `span`."""
        inside = [change for change in self.changes if span.first < change <= span.last]
        return {self.exists_in(version) for version in (span.first, *inside)}

    @property
    def is_current(self) -> bool:
        return self.exists_in(ENDLESS)


class WrongType(NamedTuple):
    problem: str
    fix: str | None


class Visit(NamedTuple):
    path: KeyPath
    node: Node
    shape: str

    @property
    def expected(self) -> str | None:
        """What the node should be, if it is something else."""
        kind = Sequence if self.shape.startswith("[]") else Scalar if self.shape in _SINGLE_VALUES else Mapping
        return None if isinstance(self.node, kind) or is_null(self.node) else KIND_NAMES[kind]

    @property
    def wrong_type(self) -> WrongType | None:
        """What a JSON decoder has against a single value. The decoder of the controller's config is more lenient."""
        node = self.node
        if not isinstance(node, Scalar) or node.value is None or self.shape not in _SINGLE_VALUES:
            return None
        wanted, taken = _SINGLE_VALUES[self.shape]
        # JSON spells 2.0 as 2.
        found = int if isinstance(node.value, float) and node.value.is_integer() else type(node.value)
        if found in taken:
            return None
        text = shortened(text_of(node), _LONGEST_VALUE)
        if found is str:
            fix = f"write {text} without quotes" if re.fullmatch(_BARE[self.shape], text) else None
            return WrongType(f"must be {wanted}, not the string {json.dumps(text, ensure_ascii=False)}", fix)
        problem = f"must be {wanted}, but {text} is read as {'a boolean' if found is bool else 'a number'}"
        return WrongType(problem, f'write "{text}", in quotes' if self.shape == "string" else None)


_LONGEST_VALUE = 60
_SINGLE_VALUES: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("a string", (str,)),
    "boolean": ("true or false", (bool,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "integer|string": ("a whole number or a string", (int, str)),
    # For a key whose type has changed between releases.
    "scalar": ("a single value", (str, bool, int, float)),
}
_BARE = {"boolean": "true|false", "integer": "-?[0-9]+", "number": r"-?[0-9]+(\.[0-9]+)?"}
KIND_NAMES: dict[type, str] = {Sequence: "a list", Mapping: "a map", Scalar: "a single value"}

# podSpecPatch is the only place where a whole PodSpec is written, and Argo's own types never name it.
_POD_SPEC = {
    "string": """dnsPolicy hostname hostnameOverride nodeName preemptionPolicy priorityClassName restartPolicy
        runtimeClassName schedulerName serviceAccount serviceAccountName subdomain""",
    "integer": "activeDeadlineSeconds priority terminationGracePeriodSeconds",
    "boolean": """automountServiceAccountToken enableServiceLinks hostIPC hostNetwork hostPID hostUsers
        setHostnameAsFQDN shareProcessNamespace""",
    "{}string": "nodeSelector",
    "k8s.Affinity": "affinity",
    "k8s.PodDNSConfig": "dnsConfig",
    "k8s.PodSecurityContext": "securityContext",
    "[]k8s.HostAlias": "hostAliases",
    "[]k8s.LocalObjectReference": "imagePullSecrets",
    "[]k8s.Toleration": "tolerations",
    "[]k8s.Volume": "volumes",
    "[]any": "ephemeralContainers readinessGates topologySpreadConstraints",
    # Containers are judged one by one, and the rest are too new for every release's types to have them.
    "any": "containers initContainers os overhead resourceClaims resources schedulingGates workloadRef",
}
POD_SPEC_SHAPES = {key.lower(): shape for shape, keys in _POD_SPEC.items() for key in keys.split()}
"""By lower-case key."""


@cache
def keys_of(type_name: str) -> dict[str, Key]:
    """By lower-case name, since Go matches keys regardless of case. Empty for what is no struct."""
    rows = {name: row.split() for name, row in facts()["types"].get(type_name, {}).items()}
    return {name.lower(): Key(name, row[0], tuple(map(Version.of, row[1:]))) for name, row in rows.items()}


def visit(root: Node, shape: str) -> Iterator[Visit]:
    """Each node whose shape is known, in document order. A node of the wrong kind is not entered."""
    pending = [Visit((), root, shape)]
    while pending:
        current = pending.pop()
        if current.shape == "any":
            continue
        yield current
        if not current.expected:
            pending += reversed(list(_children(current)))


def _children(parent: Visit) -> Iterator[Visit]:
    keys = keys_of(parent.shape)
    for step, child in parent.node.children():
        if parent.shape.startswith(("[]", "{}")):
            yield Visit((*parent.path, step), child, parent.shape[2:])
        elif key := keys.get(str(step).lower()):
            yield Visit((*parent.path, step), child, key.shape)
