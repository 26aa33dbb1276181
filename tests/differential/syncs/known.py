"""Small pairs, one for each way in which preflight once disagreed with the controller or could have."""

from tests.differential.syncs.commits import (
    CLIENT_SIDE,
    RECREATE,
    REPLACE,
    SERVER_SIDE,
    WITH_ITS_DIFF,
    Pair,
    commit_of,
    owned,
)
from tests.differential.syncs.controller import FAILS, OUT_OF_SYNC, SYNCED
from tests.kubernetes.objects import binding, claim, definition, deployment, job, pool, thing

_SECRET = thing("v1", "Secret", "data: {user: c2hvcA==}")
_RBAC = "rbac.authorization.k8s.io/v1"
_BOUND = binding("view") | {"subjects": [{"kind": "ServiceAccount", "name": "web", "namespace": "shop"}]}
_ROLE = thing(_RBAC, "Role", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]")
_NULL_LIMIT = "resources: {limits: {cpu: null}}"
_REPEATED = "env: [{name: A, value: a}, {name: B}, {name: A, value: b}]"
_FIRST_ALONE, _LAST_ALONE = "env: [{name: A, value: a}, {name: B}]", "env: [{name: B}, {name: A, value: b}]"
_PART = "{type: object, required: [name], properties: {name: {type: string}, size: {type: integer}}}"
_POOLS = definition(f"properties: {{size: {{type: integer}}, parts: {{type: array, items: {_PART}}}}}")
_DIFFED_ON_SERVER = RECREATE._replace(compare_options=WITH_ITS_DIFF.compare_options)


def _stateful_set(template):
    body = deployment(kind="StatefulSet")
    return body | {"spec": body["spec"] | {"volumeClaimTemplates": [template]}}


def _with_null_label(body):
    return body | {"metadata": body["metadata"] | {"labels": {"tier": None}}}


# What is live and what is new, each an object or a list. Then the way in which they are sent, and how the sync ends.
_KNOWN = {
    "a key in the wrong case": (deployment(), deployment("imagepullpolicy: Always"), CLIENT_SIDE, SYNCED),
    "that beside an unknown key": (deployment(), deployment("Args: [a], extra: 1"), CLIENT_SIDE, OUT_OF_SYNC),
    "that under server-side apply": (deployment(), deployment("Args: [a]"), SERVER_SIDE, SYNCED),
    "that with a change that is seen": (deployment(), deployment("Args: [a], image: b"), SERVER_SIDE, FAILS),
    "an unknown null": (deployment(), deployment("extra: null"), CLIENT_SIDE, SYNCED),
    "that beside an empty value": (deployment(), deployment("extra: null, stdin: false"), CLIENT_SIDE, OUT_OF_SYNC),
    "an emptied string that Go omits": (deployment(), deployment("image: ''"), REPLACE, SYNCED),
    "an emptied string that Go prints": (deployment(), deployment("name: ''"), REPLACE, FAILS),
    "a null for a struct": (deployment(), deployment(spec="template: null"), REPLACE, FAILS),
    "a zero behind a pointer": (job(), job(spec="backoffLimit: 0"), REPLACE, FAILS),
    "a field gone from a claim template": (
        _stateful_set(claim("1Gi")),
        _stateful_set({"metadata": {"name": "web"}, "spec": {"resources": claim("1Gi")["spec"]["resources"]}}),
        REPLACE,
        SYNCED,
    ),
    "a new role, which is reconciled": (binding("view"), binding("edit"), SERVER_SIDE, SYNCED),
    "that under a server-side diff": (binding("view"), binding("edit"), WITH_ITS_DIFF, FAILS),
    "a role that the reconciler owns": (
        binding("view"),
        thing(_RBAC, "RoleBinding"),
        SERVER_SIDE,
        SYNCED,
    ),
    "a recreated Job under a server-side diff": (job(), job("image: b"), _DIFFED_ON_SERVER, FAILS),
    "required keys that the live object lacks": (_SECRET, _SECRET | {"type": "kubernetes.io/tls"}, SERVER_SIDE, FAILS),
    "a new object that lacks much": (None, thing("apps/v1", "Deployment", "spec: {replicas: 1}"), SERVER_SIDE, FAILS),
    "two accounts": (None, deployment(pod="serviceAccountName: default, serviceAccount: a"), CLIENT_SIDE, OUT_OF_SYNC),
    "a null label": (None, _with_null_label(_SECRET), CLIENT_SIDE, OUT_OF_SYNC),
    "that, applied on the server": (None, _with_null_label(_SECRET), SERVER_SIDE, SYNCED),
    "that, replaced": (_SECRET, _with_null_label(_SECRET), REPLACE, SYNCED),
    "that on a custom resource": (None, _with_null_label(pool("")), CLIENT_SIDE, SYNCED),
    "that on a custom resource, on the server": (None, _with_null_label(pool("")), SERVER_SIDE, OUT_OF_SYNC),
    "a null in a custom resource": (None, pool("size: null"), SERVER_SIDE, FAILS),
    "a null in a list of a custom resource": (None, pool("parts: [{name: a, size: null}]"), CLIENT_SIDE, SYNCED),
    "a key gone from such a list": (pool("parts: [{name: a, size: 1}]"), pool("parts: [{size: 1}]"), REPLACE, SYNCED),
    "a null in a list": (None, deployment("args: [a, null]"), CLIENT_SIDE, SYNCED),
    "a null limit on the server": (None, deployment(_NULL_LIMIT), SERVER_SIDE, SYNCED),
    "a null in a Secret": (None, thing("v1", "Secret", "data: {a: null}"), CLIENT_SIDE, OUT_OF_SYNC),
    "a Secret with both": (None, _SECRET | {"stringData": {"user": "b"}}, SERVER_SIDE, SYNCED),
    "a null list on the server": (deployment("args: [a]"), deployment("args: null, env: null"), SERVER_SIDE, SYNCED),
    "a wrong case in metadata": (None, thing("v1", "ConfigMap", Labels={"a": "b"}), SERVER_SIDE, FAILS),
    "an unknown key in metadata": (None, thing("v1", "ConfigMap", extra=None), CLIENT_SIDE, SYNCED),
    "an unknown null, replaced": (None, deployment("extra: null, stdin: false"), REPLACE, OUT_OF_SYNC),
    "an unknown null, on the server": (None, deployment("extra: null"), SERVER_SIDE, FAILS),
    "a null in its stringData": (_SECRET, _SECRET | {"stringData": {"a": None}}, CLIENT_SIDE, OUT_OF_SYNC),
    "a null limit in a server-side diff": (deployment(), deployment(_NULL_LIMIT), WITH_ITS_DIFF, SYNCED),
    "a repeated entry in a new object": (None, deployment(_REPEATED), CLIENT_SIDE, SYNCED),
    "that, replaced by one": (deployment(_REPEATED), deployment(_FIRST_ALONE), REPLACE, SYNCED),
    "an old version": (deployment(), deployment() | {"apiVersion": "apps/v1beta1"}, CLIENT_SIDE, FAILS),
    "that on the server": (deployment(), deployment() | {"apiVersion": "apps/v1beta2"}, SERVER_SIDE, FAILS),
    "that of a binding": (_BOUND, _BOUND | {"apiVersion": f"{_RBAC}alpha1"}, REPLACE, SYNCED),
    "two with a new entry between": (deployment("env: [{name: A, value: a}]"), deployment(_REPEATED), REPLACE, FAILS),
    "an emptied list that Go prints": ([_ROLE, job()], [_ROLE | {"rules": []}, job()], REPLACE, FAILS),
    "an emptied list that Go omits": ([_BOUND, job()], [_BOUND | {"subjects": []}, job()], REPLACE, SYNCED),
    "a claim that is bound": ([claim("1Gi")], [claim("1Gi"), _SECRET], REPLACE, FAILS),
    "that, made smaller": (claim("2Gi"), claim("1Gi"), CLIENT_SIDE, FAILS),
    "the first of two gone": (deployment(_REPEATED), deployment(_LAST_ALONE), CLIENT_SIDE, OUT_OF_SYNC),
    "the last of two gone": (deployment(_REPEATED), deployment(_FIRST_ALONE), CLIENT_SIDE, OUT_OF_SYNC),
    "a repeated entry, replaced": (deployment(_FIRST_ALONE), deployment(_REPEATED), REPLACE, SYNCED),
}


def _pair(name, story, live, new, way):
    def commit(objects):
        objects = objects if isinstance(objects, list) else [objects]
        return commit_of(name, owned([*objects, _POOLS] if objects[0]["kind"] == "Pool" else objects, name), way)

    return Pair(name, story, live and commit(live), commit(new))


KNOWN = [(_pair(f"k{number}", story, *row[:3]), row[3]) for number, (story, row) in enumerate(_KNOWN.items())]
"""Each pair, with the real verdict on its second commit."""
