import re

import pytest

from preflight import api
from preflight.jobs.diff import check_and_diff
from preflight.settings.options import Options
from tests.builders import FINALIZER, PRUNES, application, manifest
from tests.command import preflight
from tests.diff.repositories import CHART, DEPLOYMENT
from tests.servers.content import index, tarball

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

ROOT = {"root.yaml": application("path: apps", name="root", spec=PRUNES)}
SHOP = {"apps/shop.yaml": application("path: chart", name="shop", spec=PRUNES)}
PLAIN = {"apps/shop.yaml": application("path: env", name="shop", spec=PRUNES), "env/a.yaml": manifest("ConfigMap", "a")}
VALUES, TEMPLATE = "chart/values.yaml", "chart/templates/deployment.yaml"


def changes(repository):
    return {
        name: (it["change"], *(f"{item['change']} {item['kind']}/{item['name']}" for item in it["objects"]))
        for name, it in repository.applications().items()
    }


def test_the_json_report(repository):
    repository.start(CHART, SHOP).replace(VALUES, "replicas: 2", "replicas: 0")
    field = {"path": "spec.replicas", "before": 2, "after": 0, "cause": {"path": VALUES, "line": 1}}
    item = {"group": "apps", "kind": "Deployment", "namespace": "demo", "name": "shop", "change": "changed"}
    shop = {"name": "shop", "namespace": None, "environment": None, "path": "apps/shop.yaml", "change": "changed"}
    assert repository.run("--format", "json").json == {
        "version": 1,
        "base": repository.base,
        "applications": [shop | {"reason": None, "objects": [item | {"fields": [field]}]}],
        "notices": [],
        "errors": [],
    }


def test_the_same_change_in_many_applications_is_said_once(repository):
    apps = {f"apps/{name}.yaml": application("path: chart", name=name, spec=PRUNES) for name in ("one", "two")}
    repository.start(CHART, apps, {"apps/three.yaml": application("path: chart", name="three")})
    assert repository.replace(VALUES, "v1", "v2").report() == (
        f"3 Applications changed. Compared with {repository.base[:10]}. Objects: 3 changed.\n"
        "new image: 3\n\n"
        "new image: Deployment one, three and two\n"
        "  --> chart/values.yaml:2   tag: v2\n"
        "  3 Applications: one, three, two\n"
        "  In one and two: Pods are replaced on merge.\n"
        "  In three: Pods are replaced at the next manual sync.\n"
        "    - spec.template.spec.containers[name=NAME].image: example.com/web:v1\n"
        "    + spec.template.spec.containers[name=NAME].image: example.com/web:v2\n"
    )


def test_exit_codes(repository, tmp_path):
    repository.start(PLAIN).replace("env/a.yaml", "kind", "# a remark\nkind")
    assert repository.run("--exit-code")[::2] == (0, "")
    assert repository.report().startswith("Nothing changes")
    repository.replace("env/a.yaml", "name: a", "name: b")
    assert (repository.run().code, repository.run("--exit-code").code) == (0, 1)
    for words in (
        ["--since", "nowhere"],
        [],
        [tmp_path / "missing", "--since", "HEAD"],
        ["env/a.yaml", "--since", "HEAD"],
    ):
        code, out, err = preflight("diff", *words)
        assert (code, out, err.count("\n")) == (2, "", 1)


def test_added_and_removed_applications_list_their_objects(repository):
    repository.start(ROOT, CHART, PLAIN).write(
        {"apps/shop.yaml": None, "apps/web.yaml": application("path: chart", name="web")}
    )
    assert changes(repository) == {
        "root": ("changed", "added Application/web", "removed Application/shop"),
        "shop": ("removed", "removed ConfigMap/a"),
        "web": ("added", "added Deployment/web"),
    }


def test_moving_an_applications_file_changes_nothing(repository):
    repository.start(ROOT, PLAIN).write({"apps/shop.yaml": None, "apps/moved.yaml": PLAIN["apps/shop.yaml"]})
    assert changes(repository) == {}


def test_what_fails_on_either_side_is_neither_deleted_nor_unchanged(repository):
    repository.start(ROOT, PLAIN, {".preflight.toml": 'roots = ["root.yaml"]\n'}).write(
        {"apps/broken.yaml": manifest("ConfigMap", "a: b")}
    )
    assert changes(repository) == {"root": ("unchecked",), "shop": ("unchecked",)}
    assert "apps/broken.yaml:4" in repository.applications()["root"]["reason"]
    assert repository.run("--exit-code").code == 1
    repository.commit({})
    assert changes(repository.write({"apps/broken.yaml": None})) == {"root": ("unchecked",), "shop": ("unchecked",)}


def test_environments(repository):
    config = "".join(f'[environments.{name}]\nroots = ["{name}.yaml"]\n' for name in ("test", "live"))
    roots = {f"{name}.yaml": application("path: chart", name="shop") for name in ("test", "live")}
    repository.start(CHART, roots, {".preflight.toml": config}).replace(VALUES, "v1", "v2")
    for words, names in (([], ["live", "test"]), (["--environment", "test"], ["test"])):
        assert [it["environment"] for it in repository.run("--format", "json", *words).json["applications"]] == names


@pytest.mark.parametrize(
    ("spec", "annotation", "said"),
    [
        (PRUNES, "", "deleted: PersistentVolumeClaim data.*Deleted on merge.*Its data goes with it"),
        ("", "", "deleted: .*only once somebody asks for it, since the Application does not prune"),
        (PRUNES, "Prune=false", "left behind: .*Stays in the cluster, since it has Prune=false"),
    ],
)
def test_a_deletion_leads_and_follows_the_sync_policy(repository, spec, annotation, said):
    claim = manifest(
        "PersistentVolumeClaim", "data", f"  annotations: {{argocd.argoproj.io/sync-options: '{annotation}'}}\n"
    )
    repository.start(
        PLAIN, {"apps/shop.yaml": application("path: env", name="shop", spec=spec), "env/claim.yaml": claim}
    )
    repository.write({"env/claim.yaml": None, "env/a.yaml": manifest("ConfigMap", "a", "data: {a: b}\n")})
    assert re.match(said, repository.report().split("\n\n")[1], re.DOTALL)


@pytest.mark.parametrize(("metadata", "said"), [(FINALIZER, "Deleted on merge"), ("", "Stays in the cluster")])
def test_the_objects_of_a_removed_application_follow_its_finalizer(repository, metadata, said):
    shop = {"apps/shop.yaml": application("path: env", name="shop", metadata=metadata)}
    repository.start(ROOT, PLAIN, shop, {"apps/a.yaml": manifest("ConfigMap", "b")}).write({"apps/shop.yaml": None})
    assert re.search(rf"ConfigMap a\n  {said}", repository.report())


def test_access_that_grows_is_named_and_access_that_shrinks_is_not(repository):
    def role(verbs):
        rules = f"rules:\n- {{apiGroups: [''], resources: [secrets], verbs: [{verbs}]}}\n"
        return {"env/role.yaml": manifest("Role", "reader", rules, api="rbac.authorization.k8s.io/v1")}

    repository.start(PLAIN, role("get, list"))
    assert "more access" not in repository.write(role("get")).report()
    assert "It newly allows delete on secrets." in repository.write(role("get, delete")).report()


def test_a_chart_bump_leads_with_the_selector_and_folds_the_version(repository, web):
    for version, template in (("1.0.0", DEPLOYMENT), ("2.0.0", DEPLOYMENT.replace("{app: web}", "{name: web}"))):
        files = CHART | {TEMPLATE: template, "chart/Chart.yaml": f"apiVersion: v2\nname: web\nversion: {version}\n"}
        (web.folder / f"web-{version}.tgz").write_bytes(tarball(files))
    index(web.folder)
    text = application("chart: web\ntargetRevision: 1.0.0", name="shop", spec=PRUNES)
    repository.start({"shop.yaml": re.sub("repoURL: .*", f"repoURL: {web.url}", text)}).replace(
        "shop.yaml", "1.0", "2.0"
    )
    report = preflight("diff", "--since", "HEAD", "--allow-host", web.host).out
    assert report.split("\n\n")[1].splitlines()[:5] == [
        "cannot change: Deployment shop",
        "  --> shop.yaml:13   targetRevision: 2.0.0",
        "  Application: shop",
        "  The sync that follows the merge fails, since Kubernetes does not let spec.selector change.",
        "    - spec.selector.matchLabels.app: web",
    ]
    assert "helm.sh/chart" not in report
    assert "Folded: version labels (1)." in report


def test_a_restart_is_said_though_its_checksum_is_folded(repository):
    annotated = "      annotations: {checksum/config: '{{ .Values.unused | toString | sha256sum }}'}\n    spec:\n"
    repository.start(CHART, SHOP, {TEMPLATE: DEPLOYMENT.replace("    spec:\n", annotated)})
    report = repository.replace(VALUES, "unused: 2", "unused: 3").report()
    assert "restarts: Deployment shop" in report
    assert "checksum/config" not in report


RANDOM = manifest(
    "ConfigMap", "chance", "data:\n  id: {{ .Values.id | default (uuidv4) }}\n  text: |\n    a={{ uuidv4 }}\n"
)
RANDOM += "    b={{ .Values.unused }}\n---\n" + manifest("ConfigMap", "run-{{ randAlpha 12 | lower }}")


def test_what_differs_on_every_render_is_folded_and_has_no_cause(repository):
    repository.start(CHART, SHOP, {"chart/templates/chance.yaml": RANDOM}).replace(VALUES, "replicas: 2", "replicas: 3")
    assert "ConfigMap" not in repository.report()
    assert "values that differ on every render (4)" in repository.report()
    field = repository.fields()["shop ConfigMap/chance data.id"]
    assert (field["folded"], field["cause"]) == ("random", None)


def test_a_real_change_beside_or_to_a_random_value_is_not_folded(repository):
    repository.start(CHART, SHOP, {"chart/templates/chance.yaml": RANDOM, VALUES: CHART[VALUES] + "id: fixed\n"})
    fields = repository.write({VALUES: CHART[VALUES].replace("unused: 2", "unused: 3")}).fields()
    assert [it.get("folded") for it in fields.values()] == [None, None]


@pytest.mark.parametrize(
    ("files", "fold"),
    [
        (
            {
                "apps/shop.yaml": SHOP["apps/shop.yaml"]
                + "  ignoreDifferences:\n  - {group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}\n"
            },
            "ignore-differences",
        ),
        ({".preflight.toml": 'diff-fold = [{kind = "Deploy*", path = "spec.replicas"}]\n'}, "config"),
    ],
)
def test_ignored_fields_are_folded_for_people_and_listed_in_json(repository, files, fold):
    repository.start(CHART, SHOP, files).write({VALUES: "replicas: 5\ntag: v2\nunused: 2\n"})
    assert [it.get("folded") for it in repository.fields().values()] == [fold, None]
    assert "replicas" not in repository.report()


def test_a_chart_that_no_application_deploys_changes_nothing(repository):
    repository.start(CHART, PLAIN).replace(VALUES, "v1", "v2")
    assert changes(repository) == {}
    assert check_and_diff(["."], Options(since="HEAD", offline=True))[1].applications == ()


def test_the_api_and_the_action_get_the_same_diff(repository):
    repository.start(CHART, SHOP).replace(VALUES, "replicas: 2", "replicas: 0\ntag: v1")
    result, difference = check_and_diff(["."], Options(since="HEAD", offline=True))
    assert "duplicate-key" in [finding.rule for finding in result.findings]
    assert difference == api.diff(since="HEAD", offline=True)
    assert api.report(difference, "markdown") == repository.report("markdown")
    assert (difference.counts.changed, difference.counts.objects_changed) == (1, 1)
