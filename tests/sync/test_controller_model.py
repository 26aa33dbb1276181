"""The controller's decisions that other parts build on."""

from typing import NamedTuple

import pytest

from preflight.argocd.controller.differences import IgnoreRule, is_ignored
from preflight.argocd.controller.policy import SYNC_OPTIONS, Method, sync_policy
from preflight.argocd.controller.projects import Destination, Permissions
from preflight.argocd.controller.tasks import CRD, WAVE, ordered_tasks
from preflight.argocd.releases import find_release
from preflight.documents.stream import objects_in
from preflight.model.files import SourceFile
from preflight.model.keys import ObjectKey
from preflight.model.lookalikes import Lookalikes

NEWEST = find_release("3.4")


class Item(NamedTuple):
    key: ObjectKey
    annotations: dict
    defines: tuple | None = None


def test_a_namespace_and_a_crd_move_to_their_first_user():
    items = [
        Item(ObjectKey("", "Namespace", "", "shop"), {WAVE: "5"}),
        Item(ObjectKey(*CRD, "", "feeds"), {WAVE: "3"}, ("example.com", "Feed")),
        Item(ObjectKey("example.com", "Feed", "shop", "feed"), {}),
        Item(ObjectKey("", "Secret", "shop", "secret"), {WAVE: "first"}),
        Item(ObjectKey("batch", "Job", "shop", "job"), {"helm.sh/hook": "pre-install", "helm.sh/hook-weight": "-2"}),
        Item(ObjectKey("", "Pod", "shop", "test"), {"helm.sh/hook": "test"}),
    ]
    assert [(task.phase, task.wave, task.target.key.name) for task in ordered_tasks(items)] == [
        ("PreSync", -2, "shop"),
        ("PreSync", -2, "job"),
        ("Sync", 0, "secret"),
        ("Sync", 0, "feeds"),
        ("Sync", 0, "feed"),
    ]


@pytest.mark.parametrize(
    ("release", "shared", "own", "live", "method"),
    [
        ("3.4", "ServerSideApply=true", "ServerSideApply=false", "", Method(False, False, False, True)),
        ("2.13", "ServerSideApply=true", "ServerSideApply=false", "", Method(True, False, False, True)),
        ("3.4", "Force=true", "Validate=false", "", Method(False, False, False, False)),
        ("3.3", "", "", "Force=true, Replace=true", Method(False, True, True, True)),
        ("3.2", "", "", "Force=true, Replace=true", Method(False, False, False, True)),
    ],
)
def test_how_an_object_is_sent(release, shared, own, live, method):
    [node] = objects_in(SourceFile("app.yaml", f"spec: {{syncPolicy: {{syncOptions: [{shared}]}}}}".encode()))
    assert sync_policy(node, find_release(release)).method({SYNC_OPTIONS: own}, {SYNC_OPTIONS: live}) == method


@pytest.mark.parametrize(
    ("expression", "path", "answer"),
    [
        (".hooks[]?.caBundle", ("hooks", 1, "caBundle"), True),
        (".hooks[0]", ("hooks", 1, "caBundle"), False),
        ('.hooks[] | select(.name == "b")', ("hooks", 1, "name"), True),
        ('.hooks[] | select(.name != "b") | .name', ("hooks", 1, "name"), False),
        ('.data["a.b"]', ("data", "a.b"), True),
        ('.data."a.b"', ("data", "a.b"), True),
        (".absent[].name", ("absent", 0, "name"), False),
        (".hooks | map(.name)", ("hooks", 0, "name"), None),
    ],
)
def test_jq_paths(expression, path, answer):
    rule = IgnoreRule("*", "*", "", "", (), (expression,), ())
    assert is_ignored([rule], ObjectKey("", "Feed", "", "a"), {"hooks": [{"name": "a"}, {"name": "b"}]}, path) is answer


@pytest.mark.parametrize(
    ("pattern", "url", "is_permitted"),
    [
        ("git@example.com:team/*", "ssh://git@example.com/Team/deploy.git", True),
        ("https://example.com/team/deploy", "https://example.com/team/deploy/", False),
        ("https://example.com/team/**", "https://example.com/team/a/b", True),
        ("https://example.com/team/deploy", "git@example.com:team/deploy", False),
    ],
)
def test_source_patterns(pattern, url, is_permitted):
    assert Permissions({"sourceRepos": [pattern]}, NEWEST).permits_source(url) is is_permitted


@pytest.mark.parametrize(("release", "is_permitted"), [("2.13", False), ("2.14", True)])
def test_a_denied_namespace_of_another_cluster(release, is_permitted):
    spec = {"destinations": [{"server": "*", "namespace": "*"}, {"server": "https://b", "namespace": "!shop"}]}
    permissions = Permissions(spec, find_release(release))
    assert permissions.permits_destination(Destination("https://a", "a"), "shop") is is_permitted
    assert not permissions.permits_destination(Destination("https://b", "b"), "shop")


def test_names_of_a_series_are_not_slips():
    known = Lookalikes(["team-a", "edge1", "monitoring"])
    assert [known.of(name) for name in ("team-b", "edge2", "monitoring", "montioring", "Team_A")] == [
        *[None] * 3,
        "monitoring",
        "team-a",
    ]
