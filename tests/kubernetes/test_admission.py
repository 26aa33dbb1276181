"""Pod Security and admission policies, and that nothing of one question reaches another or leaves the server."""

import json
import select
import socket
from functools import partial

import pytest

from preflight.kubernetes.questions import Cause, Effect, Manifest, Policies
from preflight.model.errors import GapReason, Unchecked
from tests.kubernetes.objects import CONTAINER, definition, deployment, policy, pool, question, thing

pytestmark = pytest.mark.real

ENFORCE = "pod-security.kubernetes.io/enforce"
PRIVILEGED = deployment("securityContext: {privileged: true, runAsUser: 5}")


def policies(objects, *parameters, definitions=()):
    given = tuple(Manifest(json.dumps(parameter), "shop") for parameter in parameters)
    return Policies(tuple(map(json.dumps, objects)), given, tuple(map(json.dumps, definitions)))


@pytest.mark.parametrize(
    ("body", "level", "path"),
    [
        (PRIVILEGED, "baseline", (*CONTAINER, "securityContext", "privileged")),
        (deployment(pod="hostNetwork: true"), "baseline", (*CONTAINER[:3], "hostNetwork")),
        (
            deployment(pod="volumes: [{name: a, hostPath: {path: /}}]"),
            "baseline",
            (*CONTAINER[:3], "volumes", 0, "hostPath"),
        ),
        (deployment(), "restricted", (*CONTAINER, "securityContext")),
    ],
)
def test_the_pod_of_a_workload_meets_pod_security(ask, body, level, path):
    (fault,) = ask(question(body, labels={ENFORCE: level}))
    assert (fault.effect, fault.cause, fault.paths) == (Effect.POD_REFUSED, Cause.POD_SECURITY, (path,))
    assert f'violates PodSecurity "{level}:latest"' in fault.error
    assert ask(question(body, labels={ENFORCE: "privileged"})) == ask(question(body)) == ()


def test_a_bare_pod_is_refused_itself(ask):
    body = thing("v1", "Pod") | {"spec": PRIVILEGED["spec"]["template"]["spec"]}
    assert [fault.effect for fault in ask(question(body, labels={ENFORCE: "baseline"}))] == [Effect.REFUSED]


def test_policies_apply_to_their_own_cluster_and_namespaces(api_judge):
    selector = "matchResources: {namespaceSelector: {matchLabels: {tier: web}}}"
    few = policies(policy("object.spec.replicas <= 3", binding=selector))
    body = deployment(spec="replicas: 5")
    denied, *others = questions = [
        question(body, labels={"tier": "web"}, policies=few),
        question(body, labels={"tier": "db"}, policies=few),
        question(body, labels={"tier": "web"}),
    ]
    answers = dict(api_judge.answers(questions))
    (fault,) = answers[denied].faults
    assert (fault.effect, fault.cause, fault.paths) == (Effect.REFUSED, Cause.POLICY, (("spec", "replicas"),))
    assert [answers[other].faults for other in others] == [(), ()]


@pytest.mark.parametrize("resources", ["configmaps", "*"])
def test_a_policy_does_not_stop_the_setup(api_judge, resources):
    objects = policy("has(object.metadata.labels) && 'team' in object.metadata.labels", resources)
    objects[0]["spec"]["matchConstraints"]["resourceRules"][0]["operations"] = ["*"]
    bare, labelled = thing("v1", "ConfigMap"), thing("v1", "ConfigMap", labels={"team": "a"})
    ask_about = partial(question, policies=policies(objects))
    questions = [ask_about(bare), ask_about(labelled, bare), ask_about(labelled, labels={"tier": "db"})]
    answers = dict(api_judge.answers(questions))
    assert [[fault.cause for fault in answers[one].faults] for one in questions] == [[Cause.POLICY], [], []]
    assert answers[questions[1]].met_live


def test_a_policy_that_cannot_find_its_parameters_does_not_stop_the_setup(api_judge):
    """With no namespace in paramRef, the server denies every request for an object that has none."""
    source, reference = "paramKind: {apiVersion: v1, kind: ConfigMap}", "name: web, parameterNotFoundAction: Deny"
    broken = policy("true", "*", source, f"paramRef: {{{reference}}}")
    strict = policy("false", binding="matchResources: {namespaceSelector: {matchLabels: {tier: cache}}}")
    questions = [
        question(deployment(), policies=policies(broken)),
        question(deployment(), labels={"tier": "cache"}, policies=policies(strict)),
    ]
    answers = dict(api_judge.answers(questions))
    assert [len(answers[one].faults) for one in questions] == [0, 1]


def test_a_wait_that_runs_out_does_not_blame_a_missing_program(api_client, monkeypatch):
    monkeypatch.setattr("preflight.kubernetes.client._SECONDS", 0)
    with pytest.raises(Unchecked) as raised:
        api_client.until(lambda: False, "load its policies")
    assert raised.value.reason is GapReason.LIMIT


def test_the_pod_of_a_workload_has_an_owner_and_an_account(ask):
    expression = "object.metadata.ownerReferences[0].kind == 'ReplicaSet' && object.spec.serviceAccountName != 'admin'"
    given = policies(policy(expression, "pods"))
    assert ask(question(deployment(), policies=given)) == ()
    (fault,) = ask(question(deployment(pod="serviceAccountName: admin"), policies=given))
    assert fault.paths == ((*CONTAINER[:3], "serviceAccountName"),)


def test_a_policy_on_pods_reads_a_custom_parameter(ask):
    expression = "object.spec.containers.all(c, c.image.startsWith(params.spec.registry))"
    objects = policy(
        expression,
        "pods",
        "paramKind: {apiVersion: example.com/v1, kind: Pool}",
        "paramRef: {name: web, namespace: shop, parameterNotFoundAction: Deny}",
    )
    crd = definition("properties: {registry: {type: string}}")
    (fault,) = ask(question(deployment(), policies=policies(objects, pool("registry: our/"), definitions=[crd])))
    assert (fault.effect, fault.paths) == (Effect.POD_REFUSED, ((*CONTAINER, "image"),))
    assert ask(question(deployment(), policies=policies(objects))) == ()


def test_two_definitions_of_one_kind_do_not_meet(api_judge):
    numbers, words = (definition(f"properties: {{size: {{type: {name}}}}}") for name in ("integer", "string"))
    questions = [question(pool("size: 1"), crd=numbers), question(pool("size: 1"), crd=words)]
    for order in (questions, questions[::-1]):
        answers = dict(api_judge.answers(order))
        assert [len(answers[asked].faults) for asked in questions] == [0, 1]


def test_no_webhook_or_api_service_is_ever_called(ask, api_client):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        target = f"clientConfig: {{url: 'https://127.0.0.1:{port}/'}}"
        rule = "{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*']}"
        settings = "name: a.example.com, sideEffects: None, admissionReviewVersions: [v1]"
        hook = f"webhooks: [{{{settings}, {target}, rules: [{rule}]}}]"
        conversion = f"conversion: {{strategy: Webhook, webhook: {{{target}, conversionReviewVersions: [v1]}}}}"
        crd = definition("properties: {size: {type: integer}}", versions=("v1", "v2"), extra=conversion)
        api = "spec: {group: a.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}"
        active = [
            thing("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", hook),
            thing("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", hook),
            thing("apiregistration.k8s.io/v1", "APIService", api, name="v1.a.example.com"),
            crd,
        ]
        for body in active:
            assert ask(question(body | {"metadata": body["metadata"] | {"labels": {"a": "b"}}}, body)) == ()
        assert ask(question(pool("size: 2", "v2"), pool("size: 1", "v2"), crd)) == ()
        assert select.select([listener], [], [], 0)[0] == []
    for kind in ("validating", "mutating"):
        assert (
            api_client.send("GET", f"/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations").body["items"]
            == []
        )
