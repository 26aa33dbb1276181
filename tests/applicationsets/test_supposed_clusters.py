"""A merge over clusters that are out of sight, whose list entries choose each cluster's folder."""

import pytest

from tests.builders import REPO_URL, write
from tests.command import preflight
from tests.servers.content import GitRepository
from tests.sync.repositories import argo, check, judge, manifest, project

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("programs_at_hand")]

SETTINGS = manifest("ConfigMap", "settings", "data: {size: small}")
FOLDERS = {f"web/{name}/all.yaml": SETTINGS for name in ("base", "east", "west")}


def fleet(*clusters, name="web", default="base", in_project="default", is_go=False):
    def named(parameter):
        return f"{{{{{'.' * is_go}{parameter}}}}}"

    def entry(cluster):
        return {"name": cluster} | ({"values": {"folder": cluster}} if is_go else {"values.folder": cluster})

    # Go cannot merge a list's map into the clusters' map of strings, so there the list alone has `values`.
    clusters_generator = {"selector": {"matchLabels": {"a": "b"}}} | ({} if is_go else {"values": {"folder": default}})
    generators = [{"clusters": clusters_generator}, {"list": {"elements": [entry(one) for one in clusters]}}]
    spec = {
        "project": in_project,
        "destination": {"server": named("server"), "namespace": "default"},
        "source": {"repoURL": REPO_URL, "path": f"web/{named('values.folder')}"},
    }
    template = {"metadata": {"name": f"web-{named('name')}"}, "spec": spec}
    merge = {"merge": {"mergeKeys": ["name"], "generators": generators}}
    return argo("ApplicationSet", name, {"goTemplate": is_go, "generators": [merge], "template": template})


def verdicts(result):
    return sorted((one["name"], one["status"], one["sync"]) for one in result["applications"])


def test_each_entry_with_a_folder_gets_a_verdict_and_the_set_stays_unchecked(tmp_path):
    result = check(write(tmp_path, FOLDERS | {"set.yaml": fleet("east", "west", "of-another-environment")}))
    unknown = ("web-<unknown>", "unchecked", "unchecked")
    assert verdicts(result) == [unknown, unknown, ("web-east", "ok", "ok"), ("web-west", "ok", "ok")]
    assert result["findings"] == []


@pytest.mark.parametrize("name", ["east", "west"])
def test_it_renders_what_it_would_with_the_clusters_secret(name, tmp_path):
    files = {f"web/{one}/all.yaml": manifest("ConfigMap", one) for one in ("base", "east", "west")}
    labels = ["labels: {argocd.argoproj.io/secret-type: cluster, a: b}"]
    fields = f"stringData: {{name: {name}, server: 'https://{name}.example.com'}}"
    render = ("render", f"web-{name}", tmp_path, "--offline", "--repo-url", REPO_URL)
    write(tmp_path, files | {"set.yaml": fleet("east", "west")})
    supposed = preflight(*render)
    write(tmp_path, {"secret.yaml": manifest("Secret", name, fields, metadata=labels)})
    assert (supposed.code, f"name: {name}" in supposed.out, supposed.out) == (0, True, preflight(*render).out)


def test_a_go_template_with_no_default_folder(tmp_path):
    result = check(write(tmp_path, FOLDERS | {"set.yaml": fleet("east", is_go=True)}))
    assert verdicts(result) == [("web-<unknown>", "unchecked", "unchecked"), ("web-east", "ok", "ok")]
    assert result["findings"] == []


@pytest.mark.parametrize("folder", ["east", "base"])
def test_a_fault_in_a_folder_is_an_error_on_its_line(folder, tmp_path):
    broken = {f"web/{folder}/all.yaml": manifest("Service", "web", "spec: {ports: [{port: 80000}]} #<")}
    [finding], _ = judge(tmp_path, FOLDERS | broken | {"set.yaml": fleet("east", "west")}, "object-refused")
    assert finding["severity"] == "error"


def test_a_default_that_leads_above_the_folders_is_passed_over(tmp_path):
    result = check(write(tmp_path, FOLDERS | {"web/README.md": "", "set.yaml": fleet("east", default="")}))
    assert (len(result["applications"]), result["findings"]) == (2, [])


def test_one_cluster_does_not_affect_another(tmp_path):
    labels = ["labels: {pod-security.kubernetes.io/enforce: restricted}"]
    strict = manifest("Namespace", "jobs", metadata=labels)
    pod = manifest("Pod", "job", "spec: {containers: [{name: a, image: a}]}", metadata=["namespace: jobs"])
    files = {"web/east/all.yaml": strict + pod, "web/west/all.yaml": pod, "set.yaml": fleet("east", "west")}
    result = check(write(tmp_path, files))
    assert [one["application"] for one in result["findings"] if one["severity"] == "error"] == ["web-east"]


def test_two_sets_may_name_one_cluster_that_only_one_of_them_selects(tmp_path):
    other = fleet("east", name="other").replace('"default"}', '"kube-public"}')
    assert check(write(tmp_path, FOLDERS | {"sets.yaml": fleet("east") + other}))["findings"] == []


@pytest.mark.parametrize(("server", "sync"), [("*", "ok"), ("https://east.example.com", "unchecked")])
def test_a_project_that_permits_some_clusters_leaves_the_sync_unchecked(server, sync, tmp_path):
    team = project(destinations=f"[{{server: '{server}', namespace: '*'}}]")
    result = check(write(tmp_path, FOLDERS | {"set.yaml": team + fleet("east", in_project="team")}))
    assert ("web-east", "ok", sync) in verdicts(result)
    assert result["findings"] == []


@pytest.fixture
def repository(tmp_path):
    made = GitRepository(tmp_path)
    made.commit(FOLDERS | {"set.yaml": fleet("east", "west")})
    return made


def test_a_change_that_breaks_one_folder_is_stopped(repository, tmp_path):
    repository.commit({"web/west/all.yaml": SETTINGS + "  a: [\n"})
    [finding] = check(tmp_path, "--since", "HEAD~")["findings"]
    assert (finding["severity"], finding["path"], finding["application"]) == ("error", "web/west/all.yaml", "web-west")


@pytest.mark.parametrize("change", [{"web/west/all.yaml": None}, {"set.yaml": fleet("east")}], ids=["folder", "entry"])
def test_what_is_removed_may_never_have_been_deployed(change, repository, tmp_path):
    repository.commit(change)
    result = check(tmp_path, "--since", "HEAD~")
    assert result["findings"] == []
    assert "unchecked" in {one["status"] for one in result["applications"]}


def test_the_diff_shows_the_change_of_one_folder(repository, tmp_path):
    repository.commit({"web/west/all.yaml": SETTINGS.replace("small", "large")})
    result = preflight(
        "diff", tmp_path, "--offline", "--repo-url", REPO_URL, "--since", "HEAD~", "--format", "json"
    ).json
    assert [one["name"] for one in result["applications"] if one["change"] == "changed"] == ["web-west"]
