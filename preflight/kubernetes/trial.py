"""All the requests about one object: as a new one, over the live one, and for its Pod."""

from __future__ import annotations

import contextlib
import ipaddress
import re
import zlib
from collections.abc import Callable

from preflight.documents import secrets
from preflight.kubernetes import refusals
from preflight.kubernetes.apply import RBAC, Sender, Sent
from preflight.kubernetes.bodies import children, get, load, mapping, text, walk, with_value
from preflight.kubernetes.client import Body, Client, Endpoint, Reply, is_path_segment
from preflight.kubernetes.drift import as_compared, drift, looks_synced
from preflight.kubernetes.pods import TEMPLATES, may_be_invalid, pod_of
from preflight.kubernetes.questions import Answer, Cause, Effect, Fault, Manifest, Question
from preflight.kubernetes.schemas import Schema, built_in_schema, custom_schema
from preflight.kubernetes.served import is_only_converted, not_served
from preflight.kubernetes.server import SERVICE_RANGES
from preflight.kubernetes.surroundings import Surroundings, without_conversion

_DEFINITIONS = "apiextensions.k8s.io"
_UNTYPED_GROUPS = (_DEFINITIONS, "apiregistration.k8s.io")
# Stored, these would make the server call out, or change its other answers. They are only ever sent as dry runs.
_ACTIVE_GROUPS = ("admissionregistration.k8s.io", "apiregistration.k8s.io", "flowcontrol.apiserver.k8s.io")
_ACTIVE_KINDS = ("Namespace", "ServiceCIDR", "IPAddress")
_OF_ANOTHER_CLUSTER = ("uid", "resourceVersion", "managedFields", "namespace")
_POLICY_NOT_READY = re.compile(r"not yet synced to use for admission|failed to find resource referenced by paramKind")
_POD_SECURITY = "pod-security.kubernetes.io/enforce"
_QUOTED_INPUT = re.compile(r"(?<=, got )(?!string$).*|(?<=invalid character )'.+?'|(?<=unmarshal number )[-\d]\S*")


class Trial:
    def __init__(self, client: Client, surroundings: Surroundings, question: Question, crd: Body) -> None:
        self.client, self.surroundings, self.question, self.crd = client, surroundings, question, crd
        self.addresses: dict[str, str] = {}
        self.looks_synced = self.met_live = False
        self.body = self._prepared(question.manifest)
        self.api_version, self.kind = text(self.body, "apiVersion"), text(self.body, "kind")
        self.group = self.api_version.rpartition("/")[0]

    def answer(self, custom: Endpoint | None) -> Answer:
        endpoint = custom if self.crd else self.client.endpoints(self.api_version).get(self.kind)
        if endpoint is None:
            answer = not_served(self.client, self.body, self.question.manifest.namespace, self.crd)
            return answer._replace(looks_synced=is_only_converted(self.question))
        manifest = self.question.manifest
        if manifest.server_side and manifest.force and not manifest.replace:
            error = "error validating options: --force cannot be used with --server-side"
            return Answer((Fault(Effect.REFUSED, Cause.OPTIONS, (refusals.SYNC_OPTIONS,), error, error),))
        if endpoint.is_namespaced and not is_path_segment(manifest.namespace):
            error = f'invalid namespace "{manifest.namespace}"'
            return Answer((Fault(Effect.REFUSED, Cause.INVALID, (("metadata", "namespace"),), error, error),))
        faults = self._faults(self._sender(endpoint, manifest, self.kind))
        if all(fault.effect is not Effect.REFUSED for fault in faults):
            faults += self._pod_faults()
        return Answer(tuple(map(self._finished, faults)), looks_synced=self.looks_synced, met_live=self.met_live)

    def _sender(self, endpoint: Endpoint, manifest: Manifest, kind: str) -> Sender:
        if kind == "Pod" and not self.crd and not self.question.policies:
            manifest = manifest._replace(namespace=self.surroundings.stand_in(self.question.namespace_labels))
        elif (self.group, kind) in TEMPLATES:
            self.surroundings.namespace(manifest.namespace)  # or Pod Security looks for it at each request
        return Sender(self.client, endpoint, manifest, not self.crd and self.group not in _UNTYPED_GROUPS)

    def _faults(self, sender: Sender) -> list[Fault]:
        sent = self._settled(lambda: sender.create(self.body))
        if self._can_be_stored() and (faults := self._update_faults(sender, sent)) is not None:
            return faults
        if _is_valid(sent.reply):
            return list(drift(sender, self.body, sent))
        return refusals.faults_of(self.body, sent.reply, lambda body: sender.create(body).reply, self._rules())

    def _can_be_stored(self) -> bool:
        is_active = self.group in _ACTIVE_GROUPS or (not self.crd and self.kind in _ACTIVE_KINDS)
        return self.question.live is not None and not is_active

    def _is_made_anew(self, before: Body) -> bool:
        manifest = self.question.manifest
        if manifest.replace:
            return manifest.force and self.group != _DEFINITIONS
        # `kubectl auth reconcile` makes a binding anew when its role changes.
        return self.group == RBAC and get(before, "roleRef") != get(self.body, "roleRef")

    def _update_faults(self, sender: Sender, as_new: Sent) -> list[Fault] | None:
        """None where the verdict on a new object holds."""
        assert self.question.live
        before, after = self._prepared(self.question.live) | {"apiVersion": self.api_version}, self.body
        if self.group == _DEFINITIONS:
            before, after = without_conversion(before), without_conversion(after)
        if not is_path_segment(text(before, "metadata", "name")):
            return None
        earlier = self.question.live._replace(namespace=sender.manifest.namespace)
        with sender._replace(manifest=earlier).stored(before) as live:
            if live is None:
                return None
            self.met_live, compared = True, as_compared(sender, before, after, live)
            predicted = self._settled(lambda: Sent(sender.predicted(compared, live))).reply
            # A diff that fails stops the Application, however the object would be sent.
            if not predicted.ok and _is_valid(as_new.reply):
                if sender.manifest.server_side_diff:
                    return self._refusal_of_update(sender.server_side, before, compared, live, predicted)
                if repeated := refusals.unpatchable(after, predicted, sender.schema(after)):
                    return [repeated]
            self.looks_synced = looks_synced(sender, compared, live, predicted)
            if self._is_made_anew(before):
                return None
            sent = self._settled(lambda: sender.update(after, live))
            if sent.reply.ok:
                return list(drift(sender, after, sent._replace(unknown=as_new.unknown)))
            if not _is_valid(as_new.reply):
                return None
            if sender.manifest.force and not sender.manifest.replace and sent.reply.status in (409, 422):
                return None  # kubectl deletes the object, and creates it
            return self._refusal_of_update(sender, before, after, live, sent.reply)

    def _refusal_of_update(self, sender: Sender, before: Body, after: Body, live: Body, reply: Reply) -> list[Fault]:
        def ask(body: Body) -> Reply:
            return sender.update(body, live).reply

        if refusals.is_denial(reply) or refusals.is_untyped(reply):
            return refusals.faults_of(after, reply, ask, self._rules())
        if sender.manifest.replace and not ask(before).ok:
            return [refusals.not_replaceable(after, reply)]
        faults = list({fault.paths: fault for fault in refusals.faults_of_update(before, after, reply, ask)}.values())
        replacer = sender._replace(manifest=sender.manifest._replace(replace=True))
        # A replace drops what is left over. If it is refused too, the change itself is at fault.
        if any(fault.cause is Cause.LEFT_OVER for fault in faults) and not replacer.update(after, live).reply.ok:
            return [fault._replace(cause=Cause.IMMUTABLE) for fault in faults]
        return faults

    def _pod_faults(self) -> list[Fault]:
        if not (template := TEMPLATES.get((self.group, self.kind))):
            return []
        is_suspect = may_be_invalid(self.body, template, self.question.manifest.json)
        if not (is_suspect or self.question.policies or _POD_SECURITY in dict(self.question.namespace_labels)):
            return []
        pod, manifest = pod_of(self.body, template), Manifest("", self.question.manifest.namespace, replace=True)
        sender = self._sender(self.client.endpoints("v1")["Pod"], manifest, "Pod")
        reply = self._settled(lambda: sender.create(pod)).reply
        if not (refusals.is_denial(reply) or (is_suspect and reply.body.get("reason") == "Invalid")):
            return []
        return [
            fault._replace(effect=Effect.POD_REFUSED, paths=tuple((*template, *path) for path in fault.paths))
            for fault in refusals.faults_of(pod, reply, lambda body: sender.create(body).reply, self._rules())
        ]

    def _settled(self, send: Callable[[], Sent]) -> Sent:
        """A policy denies everything until the server has read its parameters."""
        sent = send()
        if self.question.policies and _POLICY_NOT_READY.search(sent.reply.message):
            self.client.until(lambda: not _POLICY_NOT_READY.search(send().reply.message), "load a policy's parameters")
            return send()
        return sent

    def _prepared(self, manifest: Manifest) -> Body:
        body = load(manifest.json)
        for key in _OF_ANOTHER_CLUSTER:
            mapping(body, "metadata").pop(key, None)
        if (body.get("apiVersion"), body.get("kind")) == ("v1", "Service"):
            addresses = [("spec", "clusterIPs", index) for index, _ in children(get(body, "spec", "clusterIPs"))]
            for path in [("spec", "clusterIP"), *addresses]:
                with contextlib.suppress(ValueError):
                    body = with_value(body, path, self._in_range(text(body, *path)))
        return body

    def _in_range(self, written: str) -> str:
        """Only the live cluster knows its range, so each address has one that stands for it in this server's."""
        network = ipaddress.ip_network(SERVICE_RANGES[ipaddress.ip_address(written).version == 6])
        address = str(network[256 + zlib.crc32(written.encode()) % 65_000])
        self.addresses[address] = written
        return address

    def _schema(self) -> Schema:
        if self.crd:
            return custom_schema(self.crd, self.api_version)
        return built_in_schema(self.client, self.api_version, self.kind)

    def _rules(self) -> str:
        """Each CEL rule in sight on a line of its own, with its message."""
        sources = [self.crd, *map(load, self.question.policies.objects if self.question.policies else ())]
        rules = [mapping(value) for source in sources for _, value in walk(source)]
        texts = ((text(rule, "rule") or text(rule, "expression"), text(rule, "message")) for rule in rules)
        return "\n".join(" ".join(f"{rule} {message}".split()) for rule, message in texts if rule)

    def _finished(self, fault: Fault) -> Fault:
        if fault.cause is Cause.UNKNOWN_FIELD and (path := fault.paths[0]):
            fault = fault._replace(hint=self._schema().meant_by(path))
        words = {"detail": fault.detail, "error": fault.error, "hint": fault.hint}
        for address, written in self.addresses.items():
            words = {name: re.sub(rf"{re.escape(address)}\b", written, said) for name, said in words.items()}
        if secrets.is_secret(self.body):
            live = self.question.live
            values = secrets.values_in_objects([self.body, *([load(live.json)] if live else [])])
            words = {name: _QUOTED_INPUT.sub(secrets.MASK, said) for name, said in words.items()}
            words = {name: secrets.masked(said, values) for name, said in words.items()}
            is_value = fault.cause in (Cause.IMMUTABLE, Cause.LEFT_OVER) and fault.paths[0] != ("type",)
            words["hint"] = "" if is_value else words["hint"]
        return fault._replace(detail=words["detail"], error=words["error"], hint=words["hint"])


def _is_valid(reply: Reply) -> bool:
    """The server looks for a namesake last. It holds a few objects from its start, such as the namespace `default`."""
    return reply.ok or reply.body.get("reason") == "AlreadyExists"
