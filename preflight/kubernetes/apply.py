"""Sends one object as Argo CD's kubectl does. All is a dry run, but for the version that stands for the live one."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from preflight.kubernetes.bodies import ABSENT, children, get, mapping, text, with_value, without_nulls
from preflight.kubernetes.client import (
    ARGO_CD_USER,
    MERGE_PATCH,
    SETUP_USER,
    Body,
    Client,
    Endpoint,
    Reply,
    is_path_segment,
)
from preflight.kubernetes.compared import only_fields_of
from preflight.kubernetes.patches import NO_SCHEMA, three_way
from preflight.kubernetes.questions import Manifest
from preflight.kubernetes.schemas import Schema, built_in_schema

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
CLAIM_TEMPLATES = ("spec", "volumeClaimTemplates")
RBAC = "rbac.authorization.k8s.io"
_MANAGER = "fieldManager=argocd-controller"
_STRICT = "strict decoding error: "
_ESCAPED_BY_GO = "<>&\u2028\u2029"


class Sent(NamedTuple):
    reply: Reply
    unknown: str = ""
    """What strict decoding says of fields that the server drops."""


class Sender(NamedTuple):
    """For the objects of one kind in one namespace, sent in one way."""

    client: Client
    endpoint: Endpoint
    manifest: Manifest
    is_typed: bool
    """Whether the kind is compiled into kubectl and Argo CD."""

    def create(self, body: Body, *, for_real: bool = False) -> Sent:
        body, name = self._placed(body), text(body, "metadata", "name")
        query, user = (_MANAGER, SETUP_USER) if for_real else (f"{_MANAGER}&dryRun=All", ARGO_CD_USER)
        if not self.manifest.replace and is_path_segment(name):
            if self.manifest.server_side:
                return self._apply(body, query, user)
            body = _annotated(body)
            body = without_nulls(body) if self.manifest.strips_nulls and "null" in self.manifest.json else body
        return self._leniently("POST", self._path(), query, body, "application/json", user)

    def update(self, body: Body, live: Body) -> Sent:
        body, query, path = self._placed(body), f"{_MANAGER}&dryRun=All", self._path(body)
        if self.manifest.replace:
            body = with_value(body, ("metadata", "resourceVersion"), live["metadata"]["resourceVersion"])
            return self._leniently("PUT", path, query, body, "application/json", ARGO_CD_USER)
        if self.manifest.server_side:
            return self._apply(body, query, ARGO_CD_USER)
        return self._leniently("PATCH", path, query, self.patch(body, live), self._patch_type, ARGO_CD_USER)

    def patch(self, body: Body, live: Body) -> Body:
        return three_way(_last_applied(live), _annotated(body), live, self.schema(body))

    def predicted(self, body: Body, live: Body) -> Reply:
        """What Argo CD's diff expects of a sync. What was replaced has no last-applied copy, so it loses no field."""
        if self.manifest.server_side or self.manifest.server_side_diff:
            return self.server_side.update(body, live).reply
        if not (patch := self._patch_of_diff(self._placed(body), live)):
            return Reply(200, live)
        path = f"{self._path(body)}?dryRun=All&fieldValidation=Strict"
        return self.client.send("PATCH", path, patch, self._patch_type, ARGO_CD_USER)

    def _patch_of_diff(self, body: Body, live: Body) -> Body:
        last = _last_applied(live) or body
        if not mapping(last, "metadata", "annotations"):
            last = with_value(last, ("metadata", "annotations"), ABSENT)
        if not self.is_typed:
            live = only_fields_of(last, live)
        elif body["kind"] == "StatefulSet":
            live = with_value(
                live, CLAIM_TEMPLATES, only_fields_of(*(get(one, *CLAIM_TEMPLATES) for one in (last, live)))
            )
        return three_way(last, body, live, self.schema(body))

    @property
    def server_side(self) -> Sender:
        return self._replace(manifest=self.manifest._replace(server_side=True, replace=False))

    def schema(self, body: Body) -> Schema:
        """What kubectl knows of the kind."""
        return built_in_schema(self.client, body["apiVersion"], body["kind"]) if self.is_typed else NO_SCHEMA

    @property
    def _patch_type(self) -> str:
        return "application/strategic-merge-patch+json" if self.is_typed else MERGE_PATCH

    @contextlib.contextmanager
    def stored(self, body: Body) -> Iterator[Body | None]:
        """The object as the server holds it until the block ends, or None if the server refuses it."""
        path = self._path(body)
        if self.client.send("GET", path).ok:
            yield None
            return
        is_reconciled = self._reconcile(body)
        if not (reply := self.create(body, for_real=True).reply).ok and not is_reconciled:
            yield None
            return
        if self.is_typed and body["kind"] == "PersistentVolumeClaim":
            # Only a bound claim may grow, and a live one is bound.
            status = {"phase": "Bound", "capacity": reply.body["spec"]["resources"]["requests"]}
            self.client.send("PATCH", f"{path}/status", {"status": status}, MERGE_PATCH)
        if body["kind"] == "CustomResourceDefinition":
            self.client.until(lambda: _is_settled(self.client.send("GET", path).body), "establish a CRD")
        # The live object is what is read back, which is not always what the reply showed.
        yield self.client.send("GET", path).body
        remove(self.client, path)

    def _reconcile(self, body: Body) -> bool:
        """`kubectl auth reconcile` creates the object first. It owns each field, so an apply removes none."""
        if self.endpoint.api_version != f"{RBAC}/v1" or self.manifest.replace or not self.manifest.server_side:
            return False
        return self.client.send("POST", f"{self._path()}?fieldManager=argocd", self._placed(body)).ok

    def _placed(self, body: Body) -> Body:
        if not (self.endpoint.is_namespaced and mapping(body, "metadata")):
            return body
        return dict(with_value(body, ("metadata", "namespace"), self.manifest.namespace))

    def _path(self, body: Body | None = None) -> str:
        return self.endpoint.path(self.manifest.namespace, text(body, "metadata", "name"))

    def _apply(self, body: Body, query: str, user: str) -> Sent:
        # Unknown fields are refused all the same. Validation would only read the body again, to look for repeated keys.
        path = f"{self._path(body)}?{query}&force=true&fieldValidation=Ignore"
        return Sent(self.client.send("PATCH", path, body, "application/apply-patch+yaml", user))

    def _leniently(self, verb: str, path: str, query: str, body: Body, media: str, user: str) -> Sent:
        """Argo CD lets the server drop unknown fields. Asking strictly first names them, and is free if it passes."""
        reply = self.client.send(verb, f"{path}?{query}&fieldValidation=Strict", body, media, user)
        _, is_strict, unknown = reply.message.rpartition(_STRICT)
        if not is_strict:
            return Sent(reply)
        return Sent(self.client.send(verb, f"{path}?{query}&fieldValidation=Ignore", body, media, user), unknown)


def remove(client: Client, path: str) -> None:
    client.send("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})

    def is_gone() -> bool:
        return client.send("PATCH", path, {"metadata": {"finalizers": None}}, MERGE_PATCH).status == 404

    client.until(is_gone, "delete an object")


def _is_settled(crd: Body) -> bool:
    """Its scope and names are immutable only once it is established."""
    states = {(item["type"], item["status"]) for _, item in children(get(crd, "status", "conditions"))}
    return bool(states & {("Established", "True"), ("NamesAccepted", "False")})


def _last_applied(live: Body) -> Body:
    return dict(json.loads(text(live, "metadata", "annotations", LAST_APPLIED) or "{}"))


def _annotated(body: Body) -> Body:
    annotations = get(body, "metadata", "annotations")
    if annotations not in (ABSENT, None) and not isinstance(annotations, dict):
        return body
    others = {key: value for key, value in mapping(annotations).items() if key != LAST_APPLIED}
    recorded = with_value(body, ("metadata", "annotations"), others)
    copy = json.dumps(recorded, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    for character in _ESCAPED_BY_GO:
        copy = copy.replace(character, f"\\u{ord(character):04x}")
    return dict(with_value(body, ("metadata", "annotations"), others | {LAST_APPLIED: f"{copy}\n"}))
