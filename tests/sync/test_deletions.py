"""What a change destroys, and how a change says that it means to."""

import pytest

from tests.builders import FINALIZER, PRUNES, REPO_URL
from tests.command import preflight
from tests.servers.content import GitRepository
from tests.sync.repositories import WEB, annotated, app, argo, check, manifest, project, secret, workload

CLAIM = manifest("PersistentVolumeClaim", "data")
ROOT = {"root.yaml": app("root", PRUNES, path="apps"), "apps/keep.yaml": manifest("ConfigMap", "keep")}
MEANT = "# preflight: ignore[application-deleted]"


def children(*names, metadata=(FINALIZER,)):
    files = {f"apps/{name}.yaml": app(name, path=f"own/{name}", metadata=metadata) for name in names}
    return files | {f"own/{name}/claim.yaml": manifest("PersistentVolumeClaim", name) for name in names}


def generator(*names, policy="{}"):
    template = app("'{{name}}'", path="'own/{{name}}'").partition("kind: Application\n")[2]
    elements = [f"        - name: {name}" for name in names]
    lines = ["generators:", "  - list:", "      elements:", *elements, f"syncPolicy: {policy}", "template:"]
    return argo("ApplicationSet", "fleet", *lines, *(f"  {line}" for line in template.splitlines()))


@pytest.fixture
def change(tmp_path):
    """The findings above a note of one commit on top of another. A file that is None is deleted."""
    repository = GitRepository(tmp_path)

    def findings(before, after, *flags, notes=False):
        repository.commit(before)
        repository.commit(after)
        found = check(tmp_path, "--since", "HEAD~", *flags)["findings"]
        return [one for one in found if notes or one["severity"] != "note"]

    return findings


def brief(findings):
    return [f"{one['severity']} {one['rule']} {one['path']}" for one in findings]


def test_many_applications_are_one_error_on_the_changed_line(change, tmp_path):
    names = [f"app{number}" for number in range(12)]
    before = ROOT | children(*names) | {"root.yaml": app("root", path="apps")}
    narrowed = app("root", path="apps", source=[f"repoURL: {REPO_URL}", "directory: {include: keep.yaml}"])
    [finding] = change(before, {"root.yaml": narrowed})
    assert (*brief([finding]), finding["line"]) == ("error application-deleted root.yaml", 15)
    assert "12 Applications" in finding["message"]
    assert "does not prune automatically" in finding["message"]
    flags = ("--offline", "--stage", "sync", "--repo-url", REPO_URL, "--since", "HEAD~")
    assert preflight("check", tmp_path, *flags).code == 1


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (children("shop"), ["warning application-deleted apps/shop.yaml"]),
        (children("shop", metadata=()), []),
        (children("shop", metadata=(FINALIZER, *annotated("sync-options: Prune=false"))), []),
        (children("shop") | {"root.yaml": app("root", path="apps")}, []),
        (children("shop") | {"own/shop/claim.yaml": CLAIM + "  annotations: {helm.sh/resource-policy: keep}\n"}, []),
        (children("shop") | {"own/shop/claim.yaml": CLAIM + "]"}, []),
    ],
    ids=["cascades", "no finalizer", "Prune=false", "no pruning", "kept", "it failed"],
)
def test_a_deleted_file(change, before, expected):
    assert brief(change(ROOT | before, {"apps/shop.yaml": None})) == expected


def test_a_root_from_the_config_may_prune_at_once(change):
    before = children("shop", "store") | {".preflight.toml": 'root = { path = "apps" }\n'}
    [finding] = change(before, {"apps/shop.yaml": None})
    assert "at once if root prunes automatically" in finding["message"]


def test_a_rename(change):
    renamed = children("shop")["apps/shop.yaml"].replace("name: shop", "name: store")
    [finding] = change(ROOT | children("shop"), {"apps/shop.yaml": renamed})
    assert (finding["path"], finding["line"]) == ("apps/shop.yaml", 5)
    assert "renames the Application shop to store" in finding["message"]
    assert "PersistentVolumeClaim/shop" in finding["message"]


def test_a_move_to_another_file_deletes_nothing(change):
    files = children("shop")
    assert change(ROOT | files, {"apps/shop.yaml": None, "apps/all.yaml": files["apps/shop.yaml"]}) == []


def test_the_children_of_a_parent_that_fails_are_not_deleted(change):
    findings = change(ROOT | children("shop", "billing"), {"apps/keep.yaml": CLAIM + "]"}, notes=True)
    assert "application-deleted" not in [one["rule"] for one in findings]


def test_an_application_whose_file_no_longer_parses_is_not_deleted(change):
    text = app(metadata=[FINALIZER])
    findings = change(WEB | {"app.yaml": text}, {"app.yaml": text + "]"}, notes=True)
    assert "application-deleted" not in [one["rule"] for one in findings]


def test_the_last_application_of_a_repository(change):
    before = WEB | {"app.yaml": app(metadata=[FINALIZER])}
    assert brief(change(before, {"app.yaml": None})) == ["warning application-deleted app.yaml"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("{}", ["error application-deleted set.yaml"]),
        ("{preserveResourcesOnDeletion: true}", []),
        ("{applicationsSync: create-update}", []),
    ],
)
def test_elements_of_an_applicationset(change, policy, expected):
    own = {path: text for path, text in children("a", "b", "c").items() if path.startswith("own/")}
    before = own | {"set.yaml": generator("a", "b", "c", policy=policy)}
    assert brief(change(before, {"set.yaml": generator("a", policy=policy)})) == expected


OWN = {path: text for path, text in children("a", "b", "c").items() if path.startswith("own/")}


def renamed(application_set):
    return application_set.replace("name: fleet", "name: armada")


@pytest.mark.parametrize(
    "after",
    [
        {"apps/set.yaml": renamed(generator("a", "b", "c"))},
        {"apps/set.yaml": generator("c"), "apps/other.yaml": renamed(generator("a", "b"))},
        {"apps/set.yaml": None} | children("a", "b", "c"),
    ],
    ids=["renamed", "to another set", "to plain files"],
)
def test_applications_that_leave_their_set_are_deleted_first(change, after):
    [finding] = change(ROOT | OWN | {"apps/set.yaml": generator("a", "b", "c")}, after)
    assert (finding["severity"], "away from the ApplicationSet fleet" in finding["message"]) == ("error", True)
    assert "preserveResourcesOnDeletion" in finding["fix"]


def test_a_set_that_preserves_resources_may_be_renamed(change):
    careful = generator("a", "b", policy="{preserveResourcesOnDeletion: true}")
    assert change(ROOT | OWN | {"apps/set.yaml": careful}, {"apps/set.yaml": renamed(careful)}) == []


def teams(old_policy=PRUNES, metadata=(FINALIZER,)):
    files = {f"old/{name}.yaml": children(name)[f"apps/{name}.yaml"] for name in "ab"} | OWN | ROOT
    files |= {f"{name}/keep.yaml": manifest("ConfigMap", name) for name in ("old", "new")}
    parents = {"apps/old.yaml": app("old", old_policy, path="old", metadata=metadata)}
    return files | parents | {"apps/new.yaml": app("new", PRUNES, path="new")}


@pytest.mark.parametrize(("policy", "expected"), [(PRUNES, ["warning"]), ("syncPolicy: {automated: {}}", [])])
def test_a_move_to_another_parent_is_a_race(change, policy, expected):
    before = teams(policy)
    moved = {f"old/{name}.yaml": None for name in "ab"} | {
        f"new/{name}.yaml": before[f"old/{name}.yaml"] for name in "ab"
    }
    findings = change(before, moved, notes=True)
    assert [one["severity"] for one in findings if one["rule"] == "application-deleted"] == expected


@pytest.mark.parametrize(("metadata", "expected"), [((FINALIZER,), ["error"]), ((), [])])
def test_a_renamed_parent_takes_its_children_along(change, metadata, expected):
    before = teams(metadata=metadata)
    findings = change(before, {"apps/old.yaml": before["apps/old.yaml"].replace("name: old", "name: older")})
    assert [one["severity"] for one in findings] == expected
    assert all("PersistentVolumeClaim/a and PersistentVolumeClaim/b" in one["message"] for one in findings)


def test_a_comment_allows_only_the_deletion_of_its_own_change(change, tmp_path):
    comment = {"root.yaml": f"{MEANT} shop billing, they are retired\n" + ROOT["root.yaml"]}
    assert change(ROOT | children("shop", "billing"), comment | {"apps/shop.yaml": None}) == []
    assert [one for one in check(tmp_path)["findings"] if one["severity"] != "note"] == []
    assert brief(change({}, {"apps/billing.yaml": None})) == ["warning application-deleted apps/billing.yaml"]


def test_a_comment_allows_only_what_it_names(change):
    after = {".preflight.toml": f"{MEANT} sho*\n", "apps/shop.yaml": None, "apps/billing.yaml": None}
    assert brief(change(ROOT | children("shop", "billing"), after)) == ["warning application-deleted apps/billing.yaml"]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_comment_on_the_line(change, is_old):
    text = children("shop")["apps/shop.yaml"]
    commented = text.replace("  name: shop", f"  {MEANT}\n  name: shop")
    before = ROOT | children("shop") | {"apps/shop.yaml": commented if is_old else text}
    assert len(change(before, {"apps/shop.yaml": commented.replace("name: shop", "name: store")})) == is_old


@pytest.mark.parametrize(
    ("policy", "claim", "severities"),
    [
        (PRUNES, CLAIM, ["warning"]),
        ("syncPolicy: {automated: {}}", CLAIM, ["note"]),
        (
            PRUNES,
            manifest("PersistentVolumeClaim", "data", metadata=annotated("sync-options: Prune=confirm")),
            ["note"],
        ),
        (PRUNES, manifest("PersistentVolumeClaim", "data", metadata=annotated("sync-options: Prune=false")), []),
        (PRUNES, manifest("PersistentVolumeClaim", "data", metadata=annotated("hook: PreSync")), []),
        (PRUNES, manifest("Service", "data"), []),
    ],
    ids=["pruned", "no pruning", "confirm", "Prune=false", "a hook", "no data"],
)
def test_a_removed_claim(change, policy, claim, severities):
    before = WEB | {"app.yaml": app("shop", policy), "web/claim.yaml": claim}
    findings = change(before, {"web/claim.yaml": None}, notes=True)
    assert [one["severity"] for one in findings if one["rule"] == "data-pruned"] == severities


def test_another_namespace_prunes_the_claim(change):
    before = {"app.yaml": app("shop", PRUNES), "web/claim.yaml": CLAIM}
    [finding] = change(before, {"app.yaml": app("shop", PRUNES, to="kube-public")})
    assert (*brief([finding]), finding["line"]) == ("warning data-pruned app.yaml", 11)


@pytest.mark.parametrize(
    ("old", "new", "severity", "said"),
    [
        (PRUNES, "", "warning", "deletes it once this is merged"),
        (PRUNES, PRUNES, "warning", "may delete it once this is merged"),
        ("", PRUNES, "note", "may delete it in a sync that prunes"),
    ],
)
def test_a_claim_that_moves_to_another_application(change, old, new, severity, said):
    before = WEB | {"app.yaml": app("shop", old) + app("store", new, path="store"), "web/claim.yaml": CLAIM}
    before["store/a.yaml"] = manifest("ConfigMap", "a")
    findings = change(before, {"web/claim.yaml": None, "store/claim.yaml": CLAIM}, notes=True)
    [found] = [one for one in findings if one["rule"] == "data-pruned"]
    assert (found["severity"], said in found["message"]) == (severity, True)


@pytest.mark.parametrize(
    ("automated", "expected"),
    [
        ("{prune: true}", ["error source-renders-nothing web/claim.yaml"]),
        ("{prune: true, allowEmpty: true}", ["warning data-pruned web/claim.yaml"]),
        ("{}", []),
    ],
)
def test_nothing_is_left(change, automated, expected):
    before = {"app.yaml": app("shop", f"syncPolicy: {{automated: {automated}}}"), "web/claim.yaml": CLAIM}
    assert brief(change(before, {"web/claim.yaml": "# Nothing.\n"})) == expected


def test_one_of_two_sources_renders_nothing(change):
    sources = [f"  - {{repoURL: '{REPO_URL}', path: {path}}}" for path in ("web", "more")]
    place = "destination: {name: in-cluster, namespace: default}"
    before = WEB | {"app.yaml": argo("Application", "shop", "project: default", place, PRUNES, "sources:", *sources)}
    findings = change(before | {"more/a.yaml": manifest("Service", "a")}, {"more/a.yaml": ""})
    assert brief(findings) == ["warning source-renders-nothing more/a.yaml"]


def test_the_render_stage_says_nothing_of_deletions(change):
    assert change(ROOT | children("shop"), {"apps/shop.yaml": None}, "--stage", "render") == []


def test_a_file_that_is_moved_out_of_its_parents_folder(change):
    files = children("shop")
    after = {"apps/shop.yaml": None, "retired/shop.yaml": files["apps/shop.yaml"]}
    [finding] = change(ROOT | files, after)
    assert ("removes the Application shop" in finding["message"], finding["fix"][:15]) == (True, "undo the change")


def test_what_the_base_made_is_still_there(change, tmp_path):
    keys, creates = manifest("Secret", "keys"), "syncPolicy: {syncOptions: [CreateNamespace=true]}"
    hook = workload(kind="Job", container="envFrom: [{secretRef: {name: keys}}]", annotations="hook: PreSync")
    other = {"other.yaml": app("other", creates, to="billing", path="other"), "other/keys.yaml": keys}
    before = other | {"app.yaml": app("shop", creates, to="shop"), "web/keys.yaml": keys}
    findings = change(before, {"app.yaml": app(to="shop"), "web/hook.yaml": hook})
    messages = {one["rule"]: one["message"] for one in findings}
    assert "The cluster keeps it" in messages["namespace-missing"]
    assert "This cluster has it already" in messages["sync-waits-forever"]
    assert "fails" not in {one["sync"] for one in check(tmp_path, "--since", "HEAD~")["applications"]}


@pytest.mark.parametrize(
    ("rule", "path", "text"),
    [
        ("project-unknown", "setup.yaml", project()),
        ("cluster-unknown", "setup.yaml", secret("cluster", "name: edge, server: 'https://edge.example.com'")),
        ("service-account-missing", "web/account.yaml", manifest("ServiceAccount", "runner")),
    ],
)
def test_removing_the_last_of_its_kind_while_it_is_in_use(rule, path, text, change):
    before = {"app.yaml": app(project="team", cluster="name: edge"), path: text}
    before["web/web.yaml"] = workload("web", "serviceAccountName: runner")
    assert [(one["severity"], one["rule"]) for one in change(before, {path: None})] == [("warning", rule)]
