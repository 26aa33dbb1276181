"""What the server says of an object that is not live yet, and which field is blamed."""

import pytest

from preflight.kubernetes.questions import Cause, Effect
from tests.kubernetes.objects import CONTAINER, definition, deployment, job, pool, question, thing

pytestmark = pytest.mark.real

POD = CONTAINER[:3]
ENV = "env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: 3}]"
TWICE = "env: [{name: A, value: a}, {name: B, value: b}, {name: A, value: c}]"
RULE = "{type: object, properties: {path: {type: string}, weight: {type: integer, default: 1}}}"
RULES = "properties: {rules: {type: array, items: " + RULE + "%s}}"
RANGE = definition(
    "properties: {min: {type: integer}, max: {type: integer}, mode: {type: string, enum: [a, b]}},"
    "x-kubernetes-validations: [{rule: self.min <= self.max, message: the range is empty}]"
)

REFUSED = {
    "quantity": (
        deployment("resources: {limits: {cpu: 1, memory: 128MB}}"),
        Cause.QUANTITY,
        (*CONTAINER, "resources", "limits", "memory"),
        "quantities must match",
    ),
    "number for a string": (deployment(ENV), Cause.WRONG_TYPE, (*CONTAINER, "env", 2, "value"), "unmarshal number"),
    "map for a list": (deployment("env: {A: b}"), Cause.WRONG_TYPE, (*CONTAINER, "env"), "unmarshal object"),
    "string for a map": (deployment("resources: small"), Cause.WRONG_TYPE, (*CONTAINER, "resources"), "unmarshal"),
    "base64": (thing("v1", "Secret", "data: {a: YQ==, b: not base64}"), Cause.BASE64, ("data", "b"), "illegal base64"),
    "name": (deployment(name="webApi"), Cause.INVALID, ("metadata", "name"), "RFC 1123"),
    "label value": (
        thing("v1", "ConfigMap", labels={"a": "b", "app.kubernetes.io/version": "1+2"}),
        Cause.INVALID,
        ("metadata", "labels", "app.kubernetes.io/version"),
        "a valid label",
    ),
    "key with dots": (thing("v1", "ConfigMap", "data: {a.b c: x}"), Cause.INVALID, ("data", "a.b c"), "config key"),
    "request above limit": (
        deployment("resources: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 512Mi}}"),
        Cause.INVALID,
        (*CONTAINER, "resources", "requests", "memory"),
        "less than or equal",
    ),
    "mount": (
        deployment("volumeMounts: [{name: cache, mountPath: /c}]"),
        Cause.NOT_FOUND,
        (*CONTAINER, "volumeMounts", 0, "name"),
        'Not found: "cache"',
    ),
    "volume, and not its mount": (
        deployment("volumeMounts: [{name: a_b, mountPath: /c}]", "volumes: [{name: a_b, emptyDir: {}}]"),
        Cause.INVALID,
        (*POD, "volumes", 0, "name"),
        "RFC 1123",
    ),
    "selector": (
        deployment(spec="selector: {matchLabels: {app: other}}"),
        Cause.SELECTOR,
        ("spec", "template", "metadata", "labels", "app"),
        "does not match",
    ),
    "required": (deployment("image: ''"), Cause.REQUIRED, (*CONTAINER, "image"), "Required value"),
    "choice": (deployment("imagePullPolicy: always"), Cause.NOT_SUPPORTED, (*CONTAINER, "imagePullPolicy"), "Always"),
    "too large": (
        thing("v1", "ConfigMap", f"data: {{a: b, c: {'x' * 270_000}}}"),
        Cause.TOO_LARGE,
        ("data", "c"),
        "262144",
    ),
    "removed version": (thing("policy/v1beta1", "PodDisruptionBudget"), Cause.NOT_SERVED, ("apiVersion",), '"v1" of'),
    "misspelt kind": (thing("apps/v1", "Deploymnet"), Cause.NOT_SERVED, ("kind",), "could not find apps/Deploymnet"),
}


@pytest.mark.parametrize(("body", "cause", "path", "words"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_the_field(ask, body, cause, path, words):
    (fault,) = ask(question(body))
    assert (fault.effect, fault.cause, fault.paths[0]) == (Effect.REFUSED, cause, path)
    assert words in fault.error


SERVER_SIDE = {
    "unknown": (
        deployment("livenessProbe: {enabled: true}"),
        Cause.UNKNOWN_FIELD,
        (*CONTAINER, "livenessProbe", "enabled"),
    ),
    "twice": (deployment(TWICE), Cause.DUPLICATE, (*CONTAINER, "env", 2)),
    "type": (deployment(ENV), Cause.WRONG_TYPE, (*CONTAINER, "env", 2, "value")),
    "port": (deployment("ports: [{containerPort: 80, nme: a}]"), Cause.UNKNOWN_FIELD, (*CONTAINER, "ports", 0, "nme")),
    "quantity": REFUSED["quantity"][:3],
    "base64": REFUSED["base64"][:3],
    "a name that is a path": (thing("v1", "ConfigMap", name="web/status"), Cause.INVALID, ("metadata", "name")),
}


@pytest.mark.parametrize(("body", "cause", "path"), SERVER_SIDE.values(), ids=SERVER_SIDE)
def test_server_side_apply_has_its_own_words(ask, body, cause, path):
    fault = ask(question(body, server_side=True))[0]
    assert (fault.effect, fault.cause, fault.paths[0]) == (Effect.REFUSED, cause, path)


FINE = {
    "quantities": deployment("resources: {requests: {cpu: 0.5, memory: 2048Mi}, limits: {cpu: 1000m}}"),
    "exponent": deployment("securityContext: {runAsUser: 1.00066e+09}"),
    "empty values": deployment("env: [], args: null, tty: false, resources: {}, workingDir: ''", "nodeSelector: {}"),
    "what the cluster may hold": deployment(pod="serviceAccountName: a, priorityClassName: b, runtimeClassName: c"),
    "a Pod": thing(
        "v1", "Pod", "spec: {containers: [{name: a, image: b}], priorityClassName: b, serviceAccountName: c}"
    ),
    "addresses": thing(
        "v1", "Service", "spec: {type: NodePort, clusterIP: 172.20.0.10, ports: [{port: 1, nodePort: 80}]}"
    ),
    "two families": thing("v1", "Service", "spec: {ipFamilyPolicy: RequireDualStack, ports: [{port: 1}]}"),
    "string data": thing("v1", "Secret", "stringData: {a: b}, data: {c: ''}"),
    "exported": thing("v1", "ConfigMap", resourceVersion="7", uid="1", creationTimestamp=None),
    "always there": thing("v1", "Namespace", name="kube-system"),
    "generated name": job(name="", generateName="migrate-"),
    "binding": thing(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "roleRef: {apiGroup: '', kind: Role, name: absent}, subjects: [{kind: User, name: a}]",
        name="a:b",
    ),
}


@pytest.mark.parametrize("server_side", [False, True])
@pytest.mark.parametrize("body", FINE.values(), ids=FINE)
def test_what_syncs_has_no_fault(ask, body, server_side):
    assert ask(question(body, server_side=server_side)) == ()


def test_what_only_one_way_of_sending_refuses(ask):
    large = REFUSED["too large"][0]
    assert ask(question(large, server_side=True)) == ask(question(large, replace=True)) == ()
    assert ask(question(deployment(TWICE))) == ()


def test_each_field_that_cannot_be_decoded_is_found(ask):
    faults = ask(question(deployment(f"{ENV}, resources: {{limits: {{memory: 1GB}}}}")))
    assert {fault.paths[0][-1] for fault in faults} == {"value", "memory"}


@pytest.mark.parametrize(
    ("container", "path", "meant"),
    [
        ("securityContext: {fsGroup: 1}", ("securityContext", "fsGroup"), "spec.template.spec.securityContext.fsGroup"),
        ("imagePulPolicy: Always", ("imagePulPolicy",), "spec.template.spec.containers[0].imagePullPolicy"),
        ("nodeSelector: {a: b}", ("nodeSelector",), "spec.template.spec.nodeSelector"),
        ("limits: {cpu: 1}", ("limits",), "spec.template.spec.containers[0].resources.limits"),
        ("enabled: false", ("enabled",), ""),
    ],
)
def test_an_unknown_field_is_dropped(ask, container, path, meant):
    (fault,) = ask(question(deployment(container)))
    assert (fault.effect, fault.cause) == (Effect.OUT_OF_SYNC, Cause.UNKNOWN_FIELD)
    assert (fault.paths, fault.hint) == (((*CONTAINER, *path),), meant)


def test_a_custom_resource_meets_its_schema_and_rules(ask):
    assert ask(question(pool("min: 1, max: 2"), crd=RANGE)) == ()
    (rule,) = ask(question(pool("min: 3, max: 2, mode: a"), crd=RANGE))
    assert rule.paths == (("spec", "min"), ("spec", "max")) and "the range is empty" in rule.error
    (choice,) = ask(question(pool("min: 1, max: 2, mode: c"), crd=RANGE))
    assert (choice.cause, choice.paths) == (Cause.NOT_SUPPORTED, (("spec", "mode"),))
    (unknown,) = ask(question(pool("min: 1, max: 2, mod: a"), crd=RANGE))
    assert (unknown.effect, unknown.hint) == (Effect.OUT_OF_SYNC, "spec.mode")
    (version,) = ask(question(pool("", "v2"), crd=RANGE))
    assert (version.cause, version.hint) == (Cause.NOT_SERVED, "example.com/v1")


def test_a_custom_resource_with_no_usable_definition_is_not_validated(api_judge):
    questions = [question(pool("")), question(pool(""), crd=definition("type: nothing"))]
    assert [(answer.faults, answer.is_validated) for _, answer in api_judge.answers(questions)] == [((), False)] * 2


def test_defaults_in_a_list_matter_only_to_the_diff_of_server_side_apply(ask):
    atomic, body = definition(RULES % ""), pool("rules: [{path: /}]")
    keyed = definition(
        (RULES % ", x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [path]").replace(
            "string", "string, default: /"
        )
    )
    (fault,) = ask(question(body, crd=atomic, server_side=True))
    assert (fault.cause, fault.paths) == (Cause.FILLED_IN, (("spec", "rules", 0, "weight"),))
    assert ask(question(body, crd=atomic)) == ()
    assert ask(question(body, crd=atomic, server_side=True, server_side_diff=True)) == ()
    assert ask(question(body, crd=keyed, server_side=True)) == ()


def test_a_definition_loses_its_false_values(ask):
    (fault,) = ask(question(definition("", extra="preserveUnknownFields: false")))
    assert (fault.cause, fault.paths) == (Cause.DROPPED, (("spec", "preserveUnknownFields"),))


@pytest.mark.parametrize("method", [{}, {"server_side": True}, {"replace": True}])
@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "stringData: {a: 73914426}",
        "stringData: {a: [73914426]}",
        "stringData: '73914426'",
        "data: {a: 73914426!}",
        "stringData: {a: '73914426'}, typo: x",
        "stringData: {a: '73914426'}, immutable: true",
        "stringData: {a: '73914426'}, type: kubernetes.io/tls",
    ],
)
def test_no_answer_holds_the_value_of_a_secret(ask, text, is_live, method):
    live = thing("v1", "Secret", "stringData: {a: '55501234'}, immutable: true") if is_live else None
    faults = ask(question(thing("v1", "Secret", text), live, **method))
    assert faults or "immutable" in text or "replace" in method
    for value in ("73914426", "55501234", "NzM5MTQ0MjY", "NTU1MDEyMzQ"):
        assert value not in repr(faults)
