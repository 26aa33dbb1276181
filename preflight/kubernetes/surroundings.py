"""Gives the server what a question presumes: a CRD, a namespace, admission policies. Nothing else stays in it."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Mapping

from preflight.kubernetes.apply import remove
from preflight.kubernetes.bodies import ABSENT, children, get, load, mapping, text, with_value
from preflight.kubernetes.client import (
    MERGE_PATCH,
    SETUP_USER,
    Body,
    Client,
    Endpoint,
    is_path_segment,
)
from preflight.kubernetes.questions import Labels, Policies
from preflight.system import cache

DEFINITIONS = Endpoint("apiextensions.k8s.io/v1", "customresourcedefinitions", False)
_NAMESPACES = Endpoint("v1", "namespaces", False)
_POLICY, _BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
_SENTINEL = "preflight-sentinel"
_ANY = {"apiGroups": ["*"], "apiVersions": ["*"]}
# A policy whose parameters are set up wrongly denies whoever asks, so these requests are taken out of its scope.
_OF_THE_SETUP = (
    _ANY | {"operations": ["*"], "resources": ["configmaps", "namespaces"], "resourceNames": [_SENTINEL]},
    _ANY | {"operations": ["DELETE"], "resources": ["*"]},
)
# For five seconds after a CRD is established, the server holds back each new object of its kind for two.
_LONG_AGO = {"status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}


def without_conversion(definition: Body) -> Body:
    """The server would call a conversion webhook."""
    return dict(with_value(definition, ("spec", "conversion"), ABSENT))


def served_versions(definition: Body) -> list[str]:
    versions = [version for _, version in children(get(definition, "spec", "versions"))]
    return [text(version, "name") for version in versions if get(version, "served") is True]


class Surroundings:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._installed: dict[tuple[str, str], tuple[Body, Endpoint]] = {}
        self._namespaces: dict[str, Labels] = {}
        self._admitting: list[str] = []
        self._may_deny_setup = False
        self._lock = threading.Lock()
        client.api_versions()

    def define(self, definition: str, api_version: str) -> Endpoint | None:
        """Serves a kind by this CRD, in place of any other. None if the server refuses the CRD."""
        if known := self._installed.get((definition, api_version)):
            return known[1]
        crd = _for_one_version(load(definition), api_version.rpartition("/")[2])
        group, names = text(crd, "spec", "group"), mapping(crd, "spec", "names")
        if any(version.rpartition("/")[0] == group for version in self._client.api_versions()):
            return None
        self.undefine(crd)
        if not self._client.send("POST", f"{DEFINITIONS.path()}?fieldValidation=Ignore", crd).ok:
            return None
        endpoint = Endpoint(api_version, names["plural"], crd["spec"]["scope"] == "Namespaced")
        self._installed[definition, api_version] = crd, endpoint
        conditions = [{"type": name} | _LONG_AGO for name in ("NamesAccepted", "Established")]
        status = {"status": {"acceptedNames": names, "conditions": conditions}}
        self._client.send("PATCH", f"{DEFINITIONS.path(name=crd['metadata']['name'])}/status", status, MERGE_PATCH)
        self._client.until(lambda: self._client.send("GET", endpoint.path()).ok, "serve a CRD")
        return endpoint

    def undefine(self, crd: Body) -> None:
        """Removes each CRD that claims one of the same names."""
        for key, (other, endpoint) in list(self._installed.items()):
            if _claims(other) & _claims(crd):
                del self._installed[key]
                remove(self._client, DEFINITIONS.path(name=other["metadata"]["name"]))
                self._wait_until_gone(endpoint)

    def namespace(self, name: str, labels: Labels | None = None) -> None:
        """Makes sure of a namespace, and of its labels if they are given. Labels that are refused leave it bare."""
        with self._lock:
            if name in self._namespaces and labels in (None, self._namespaces[name]):
                return
            if name not in self._namespaces:
                metadata = {"name": name, "labels": dict(labels or ())}
                if self._client.send("POST", _NAMESPACES.path(), {"metadata": metadata}).ok:
                    self._namespaces[name] = labels or ()
                    return
            self._namespaces[name] = labels or ()
            self._client.send("POST", _NAMESPACES.path(), {"metadata": {"name": name}})
            for wanted in (labels or (), ()):
                metadata = {"name": name, "labels": dict(wanted)}
                if self._client.send("PUT", _NAMESPACES.path(name=name), {"metadata": metadata}).ok:
                    break

    def stand_in(self, labels: Labels) -> str:
        """A namespace whose labels never change, so that Pod Security cannot be behind the times."""
        name = f"preflight-{cache.key(repr(labels))[:16]}"
        self.namespace(name, labels)
        return name

    def admit_by(self, policies: Policies | None, namespaces: Mapping[str, Labels]) -> None:
        """Puts these policies in force, in place of the last, over namespaces with these labels."""
        if self._may_deny_setup and any(self._namespaces.get(name) != labels for name, labels in namespaces.items()):
            self.admit_by(None, {})
        for name, labels in namespaces.items():
            self.namespace(name, labels)
        had_some, self._may_deny_setup = bool(self._admitting), False
        while self._admitting:
            remove(self._client, self._admitting.pop())
        if policies:
            self._install(policies)
        if had_some or self._admitting:
            self._wait_until_in_force()

    def _install(self, policies: Policies) -> None:
        parameters = [(load(manifest.json), manifest.namespace) for manifest in policies.parameters]
        for body in map(load, policies.objects):
            source = mapping(body, "spec", "paramKind")
            self._may_deny_setup |= bool(source)
            api_version, kind = text(source, "apiVersion"), text(source, "kind")
            endpoint = self._endpoint(api_version, kind, policies.definitions) if source else None
            for parameter, namespace in parameters:
                if endpoint and (parameter["apiVersion"], parameter["kind"]) == (api_version, kind):
                    self._store(endpoint, parameter, namespace)
            if (endpoint or not source) and (home := self._policy_endpoint(body["kind"])):
                self._store(home, _harmless(body) | {"apiVersion": home.api_version})

    def _endpoint(self, api_version: str, kind: str, definitions: tuple[str, ...]) -> Endpoint | None:
        group, _, version = api_version.rpartition("/")
        for definition in definitions:
            crd = load(definition)
            if (group, kind.lower()) in _claims(crd) and version in served_versions(crd):
                return self.define(definition, api_version)
        return self._client.endpoints(api_version).get(kind) if kind in ("ConfigMap", "Secret") else None

    def _policy_endpoint(self, kind: str) -> Endpoint | None:
        return self._client.endpoints("admissionregistration.k8s.io/v1").get(kind)

    def _store(self, endpoint: Endpoint, body: Body, namespace: str = "") -> None:
        name = text(body, "metadata", "name")
        body = body | {"metadata": {"name": name, "labels": mapping(body, "metadata", "labels")}}
        if is_path_segment(namespace or name) and self._client.send("POST", endpoint.path(namespace), body).ok:
            self._admitting.append(endpoint.path(namespace, name))

    def _wait_until_in_force(self) -> None:
        """The server reads changes in order. Once a last policy denies a last namespace, it has read the rest."""
        policies, bindings = self._policy_endpoint(_POLICY), self._policy_endpoint(_BINDING)
        assert policies and bindings
        nonce = f"{_SENTINEL}-{secrets.token_hex(6)}"
        self.namespace(_SENTINEL, ((_SENTINEL, nonce),))
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
        scope = {"resourceRules": [rule], "namespaceSelector": {"matchLabels": {_SENTINEL: nonce}}}
        specs = {
            policies: {"matchConstraints": scope, "validations": [{"expression": "false"}]},
            bindings: {"policyName": nonce, "validationActions": ["Deny"]},
        }
        for endpoint, spec in specs.items():
            self._client.send("POST", endpoint.path(), {"metadata": {"name": nonce}, "spec": spec})
        # The server names only one denial, so no other policy may apply to the probe.
        path, probe = f"/api/v1/namespaces/{_SENTINEL}/configmaps?dryRun=All", {"metadata": {"name": _SENTINEL}}
        self._client.until(lambda: nonce in self._client.send("POST", path, probe).message, "load its policies")
        for endpoint in specs:
            self._client.send("DELETE", endpoint.path(name=nonce))

    def _wait_until_gone(self, endpoint: Endpoint) -> None:
        self._client.until(lambda: self._client.send("GET", endpoint.path()).status == 404, "forget a CRD")


def _claims(crd: Body) -> set[tuple[str, str]]:
    names = (text(crd, "spec", "names", key).lower() for key in ("plural", "singular", "kind", "listKind"))
    return {(text(crd, "spec", "group"), name) for name in names if name}


def _for_one_version(crd: Body, version: str) -> Body:
    """Stored in the version in which it is sent, an object needs no conversion."""
    versions = [item for _, item in children(get(crd, "spec", "versions")) if text(item, "name") == version]
    names = {key: value for key, value in mapping(crd, "spec", "names").items() if key != "shortNames"}
    spec = mapping(without_conversion(crd), "spec") | {"names": names}
    spec["versions"] = [item | {"storage": True} for item in versions]
    metadata = {"name": text(crd, "metadata", "name"), "annotations": {"api-approved.kubernetes.io": "unapproved"}}
    return {"apiVersion": text(crd, "apiVersion"), "kind": crd["kind"], "metadata": metadata, "spec": spec}


def _harmless(body: Body) -> Body:
    """A policy lets the setup through, and a binding lets a parameter be missing, since the cluster may hold it."""
    if body["kind"] == _BINDING:
        has_parameter = bool(mapping(body, "spec", "paramRef"))
        return with_value(body, ("spec", "paramRef", "parameterNotFoundAction"), "Allow") if has_parameter else body
    exempt = {"name": _SENTINEL, "expression": f"request.userInfo.username != '{SETUP_USER}'"}
    conditions = [condition for _, condition in children(get(body, "spec", "matchConditions"))]
    excluded = ("spec", "matchConstraints", "excludeResourceRules")
    body = with_value(body, excluded, [*_OF_THE_SETUP, *(rule for _, rule in children(get(body, *excluded)))])
    return dict(with_value(body, ("spec", "matchConditions"), [exempt, *conditions]))
