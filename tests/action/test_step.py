"""The Action's program, given what a runner would give it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from preflight.action import git_settings
from preflight.fetch.charts.credentials import Login
from preflight.programs.installed import PLATFORM
from tests.action.commands import commands
from tests.action.github import NAME, TOKEN
from tests.action.manual import ROOT
from tests.action.samples import BROKEN, TEMPLATE, THIRD_MARKER, TWO_MARKERS
from tests.builders import application, chart
from tests.servers.content import GitRepository

pytestmark = pytest.mark.slow

NEW, OLD = "charts/new/values.yaml", "charts/old/values.yaml"
COUNTS = ("errors", "warnings", "notes", "fixed", "unchecked")


class Step(NamedTuple):
    code: int
    log: str
    outputs: dict[str, str]
    summary: str

    @property
    def annotated(self):
        found = (command.properties for command in commands(self.log))
        return [f"{properties['file']}:{properties['line']}" for properties in found if "file" in properties]


@pytest.fixture
def step(github, tmp_path):
    github.repository.commit(chart(TEMPLATE, TWO_MARKERS, "charts/new") | chart(TEMPLATE, BROKEN, "charts/old"))

    def run(**inputs):
        files = {name: tmp_path / name for name in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for name, path in files.items():
            path.write_text(json.dumps(github.event) if name == "GITHUB_EVENT_PATH" else "")
        inputs = {"github_token": TOKEN, "helm_mirror": github.web.url, "stage": "render"} | inputs
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()} | files | github.variables
        variables |= {"GITHUB_EVENT_NAME": github.event_name, "GITHUB_SHA": github.sha, "RUNNER_TEMP": tmp_path}
        variables |= {"GITHUB_WORKSPACE": github.workspace, "PYTHONPATH": ROOT}
        command = [sys.executable, "-P", "-m", "preflight.action"]
        done = subprocess.run(command, cwd=github.workspace, env=os.environ | variables, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        assert "Traceback" not in done.stderr, done.stderr
        outputs = re.findall(r"(.+)<<(\w+)\n(.*)\n\2\n", files["GITHUB_OUTPUT"].read_text())
        summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return Step(done.returncode, done.stdout + done.stderr, {name: value for name, _, value in outputs}, summary)

    return run


@pytest.mark.parametrize("checkout_head", [False, True])
def test_a_pull_request_is_not_blamed_for_what_main_got_meanwhile(github, step, checkout_head):
    github.pull_request({NEW: BROKEN}, meanwhile=chart(TEMPLATE, BROKEN, "charts/later"), checkout_head=checkout_head)
    done = step()
    assert (done.code, done.annotated) == (1, [f"{NEW}:5"])
    assert TOKEN not in done.log + (github.workspace / ".git/config").read_text()


@pytest.mark.parametrize("sparse", [False, True])
def test_a_partial_clone_gets_the_files_of_the_base(github, step, sparse):
    github.tokens.clear()
    github.repository.git("config", "uploadpack.allowFilter", "true")
    github.repository.commit({"elsewhere/a.yaml": "a: 1\n"})
    github.pull_request({NEW: THIRD_MARKER + TWO_MARKERS, ".github/dependabot.yml": "version: 2\n"})
    github.workspace = github.workspace.with_name("partial")
    clone = GitRepository(github.workspace)
    clone.git("remote", "add", "origin", f"{github.web.url}/{NAME}")
    clone.git("fetch", "--filter=blob:none", "origin", github.sha)
    if sparse:
        clone.git("sparse-checkout", "set", "charts")
    clone.git("switch", "--detach", github.sha)
    assert step().annotated == [f"{NEW}:1"]


@pytest.mark.real
def test_the_outputs_count_and_name_the_reports(github, step, helm_on_path):
    github.pull_request({NEW: BROKEN, OLD: TWO_MARKERS})
    done = step(fail_on="error", sarif_file="out/a b.sarif", paths="charts/new\n'charts/old'", argocd_version="2.12.3")
    counts = {name: value for name, value in done.outputs.items() if name in COUNTS}
    assert (done.code, counts) == (0, {"errors": "0", "warnings": "1", "notes": "0", "fixed": "1", "unchecked": "0"})
    assert done.outputs["sarif-file"] == "out/a b.sarif"
    for name in ("sarif", "json", "junit", "markdown"):
        assert NEW in (github.workspace / done.outputs[f"{name}-file"]).read_text()
    assert done.summary == Path(done.outputs["markdown-file"]).read_text()
    assert "Argo CD 2.12.3" in done.summary


def test_the_next_run_updates_the_comment_on_a_later_page(github, step):
    for _ in range(120):
        github.add_comment("Looks good", {"login": "someone", "type": "User"})
    for files, headline in (({NEW: BROKEN}, "1 warning"), ({OLD: TWO_MARKERS}, "1 fixed")):
        github.pull_request(files)
        step(comment="true")
        assert [headline in comment["body"] for comment in github.comments[120:]] == [True]


def test_a_fork_gets_its_verdict_without_the_comment(github, step):
    github.read_only = True
    github.pull_request({OLD: TWO_MARKERS})
    done = step(comment="true")
    assert (done.code, {command.name for command in commands(done.log)}) == (0, {"notice"})
    assert "The comment was not written" in done.log


def test_a_push_is_compared_with_the_commit_before_all_of_it(github, step):
    before = github.repository.git("rev-parse", "HEAD")
    for files in ({NEW: BROKEN}, {}, {}, {}):
        after = github.repository.commit(files)
    github.start("push", after, before=before, ref="refs/heads/main")
    assert step(comment="true").annotated == [f"{NEW}:5"]


@pytest.mark.parametrize("before", ["0" * 40, "1" * 40], ids=["new-branch", "forced"])
def test_a_push_with_no_commit_before_it_is_compared_with_the_default_branch(github, step, before):
    github.repository.git("switch", "--create", "change")
    github.start("push", github.repository.commit({NEW: BROKEN}), before=before, ref="refs/heads/change")
    assert step().annotated == [f"{NEW}:5"]


def test_a_merge_group_is_compared_with_its_base(github, step):
    group = {"base_sha": github.repository.git("rev-parse", "HEAD"), "base_ref": "refs/heads/main"}
    github.start("merge_group", github.repository.commit({NEW: BROKEN}), merge_group=group)
    assert step().annotated == [f"{NEW}:5"]


@pytest.mark.parametrize(
    ("event", "since", "reported"),
    [("schedule", "auto", 2), ("push", "auto", 2), ("push", "none", 2), ("schedule", "v1", 1), ("push", "HEAD~2", 1)],
)
def test_other_bases(github, step, event, since, reported):
    github.repository.git("tag", "v1")
    github.repository.commit({NEW: BROKEN})
    github.start(event, github.repository.commit({}), before="0" * 40, ref="refs/heads/main")
    assert len(step(since=since).annotated) == reported


def test_a_source_on_the_base_branch_is_read_from_the_checkout(github, step):
    own = application(name="addons", path="addons", repoURL=f"{github.web.url}/{NAME}.git", targetRevision="release")
    github.repository.commit({"app.yaml": own, "addons/values.yaml": TWO_MARKERS})
    github.pull_request({"addons/values.yaml": THIRD_MARKER + TWO_MARKERS})
    github.event["pull_request"]["base"]["ref"] = "release"
    done = step()
    assert (done.outputs["errors"], done.annotated) == ("1", ["addons/values.yaml:1"])


def test_the_token_reads_another_private_repository(github, step):
    GitRepository(github.web.folder / "team/private").commit({"addons/values.yaml": BROKEN})
    github.tokens["team/private"] = "other-token"
    github.pull_request(
        {"app.yaml": application(name="addons", path="addons", repoURL=f"{github.web.url}/team/private")}
    )
    allow = f"--allow-host {github.web.host}"
    assert step(arguments=allow).outputs["unchecked"] == "1"
    assert step(arguments=f"{allow} --strict").code == 1
    done = step(arguments=allow, token="other-token")
    assert (done.outputs["errors"], [place.partition(":")[0] for place in done.annotated]) == ("1", ["app.yaml"])


def objects(replicas, password):
    settings = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  replicas: '{replicas}'\n"
    return f"{settings}---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  key: {password}\n"


@pytest.fixture
def two_environments(github, step):
    """A pull request that changes a value and a Secret in each."""
    names, url = ("staging", "production"), f"{github.web.url}/{NAME}"
    config = "".join(f'[environments.{name}]\nroots = ["{name}.yaml"]\n' for name in names)
    roots = {f"{name}.yaml": application(name=name, path=name, repoURL=url) for name in names}
    manifests = [f"{name}/objects.yaml" for name in names]
    github.repository.commit(roots | dict.fromkeys(manifests, objects(2, "hunter2")) | {".preflight.toml": config})
    github.pull_request(dict.fromkeys(manifests, objects(7, "swordfish")))


def test_the_diff_follows_the_findings_and_shows_no_secret(github, step, two_environments):
    done = step(comment="true")
    assert (done.code, done.outputs["applications-changed"], done.outputs["objects-changed"]) == (0, "2", "4")
    assert (done.outputs["applications-removed"], done.outputs["objects-added"]) == ("0", "0")
    [comment] = github.comments
    for report in (done.summary, comment["body"]):
        assert report.index("## preflight: nothing to report") < report.index("replicas")
        assert f"/{NAME}/blob/{github.sha}/production/objects.yaml#L6" in report
    page, listed = (Path(done.outputs[f"diff-{name}-file"]).read_text() for name in ("html", "json"))
    assert ("staging" in page, len(json.loads(listed)["applications"])) == (True, 2)
    assert not re.search("hunter2|swordfish", done.log + done.summary + comment["body"] + page + listed)


def test_the_diff_can_be_turned_off(github, step, two_environments):
    done = step(comment="true", diff="false")
    assert (done.code, github.comments, "replicas" in done.summary) == (0, [], False)
    assert not {"diff-html-file", "applications-changed"} & set(done.outputs)


def test_each_environment_has_its_own_comment(github, step, two_environments):
    for name in ("staging", "production", "staging"):
        done = step(comment="true", environment=name)
        applications = json.loads(Path(done.outputs["json-file"]).read_text())["applications"]
        assert [(it["environment"], it["sync"]) for it in applications] == [(name, None)]
    assert ["production" in comment["body"] for comment in github.comments] == [False, True]


@pytest.mark.parametrize("served", [b"", b"another archive"], ids=["absent", "wrong"])
def test_with_no_helm_to_be_had_the_step_cannot_run(github, step, monkeypatch, served):
    monkeypatch.setenv("PATH", os.defpath)
    if served:
        (github.web.folder / f"helm-v3.19.4-{PLATFORM}.tar.gz").write_bytes(served)
    github.pull_request({"web.yaml": application(name="web", path="charts/new", repoURL=f"{github.web.url}/{NAME}")})
    done = step()
    assert done.code == 2
    assert ("does not have the checksum" if served else "cannot be rendered on this runner") in done.summary


def private_source(github):
    GitRepository(github.web.folder / "team/deploy-private").commit({"addons/values.yaml": BROKEN})
    github.tokens["team/deploy-private"] = "other-token"
    url = f"{github.web.url}/team/deploy-private"
    github.pull_request({"app.yaml": application(name="addons", path="addons", repoURL=url)})


@pytest.mark.parametrize("way", ["rewrite", "header", "helper"])
def test_credentials_of_an_earlier_step_are_used_for_other_repositories(github, step, tmp_path, monkeypatch, way):
    private_source(github)
    url, login = github.web.url, Login("x-access-token", "other-token")
    settings = {
        "rewrite": f'[url "http://x-access-token:other-token@{github.web.host}/"]\ninsteadOf = {url}/',
        "header": f'[http "{url}/"]\nextraheader = Authorization: {login.header}',
        "helper": '[credential]\nhelper = "!echo username=x-access-token; echo password=other-token; :"',
    }
    (tmp_path / "gitconfig").write_text(settings[way] + "\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    done = step(arguments=f"--allow-host {github.web.host}")
    assert (done.code, done.outputs["errors"], done.outputs["unchecked"]) == (1, "1", "0")
    sent = {request.headers.get("Authorization") for request, _ in github.web.log if "private" in request.path}
    assert sent <= {None, login.header}


@pytest.mark.parametrize("ending", ["", ".git"])
@pytest.mark.parametrize("token", ["", "for-other-repositories"])
def test_another_revision_of_this_repository_is_read_with_the_workflows_token(github, step, ending, token):
    (github.web.folder / f"{NAME}.git").symlink_to(github.repository.path)
    github.tokens[f"{NAME}.git"] = TOKEN
    github.repository.commit({"addons/values.yaml": BROKEN})
    github.repository.git("tag", "pinned")
    own = application(name="addons", path="addons", repoURL=f"{github.web.url}/{NAME}{ending}", targetRevision="pinned")
    github.pull_request({"app.yaml": own, "addons/values.yaml": TWO_MARKERS})
    done = step(arguments=f"--allow-host {github.web.host}", token=token)
    assert (done.outputs["errors"], done.outputs["unchecked"]) == ("1", "0")


@pytest.mark.parametrize("has_key", [False, True])
def test_ssh_addresses_become_https_unless_the_job_has_a_key(tmp_path, monkeypatch, has_key):
    for name in ("SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh" / ("id_ed25519" if has_key else "known_hosts")).touch()
    variables = git_settings.variables(git_settings.sources_login("https://example.com", NAME, TOKEN, ""))

    def address(path):
        command = ["git", "ls-remote", "--get-url", f"git@example.com:{path}.git"]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables, text=True).strip()

    assert address(NAME) == f"https://example.com/{NAME}.git"
    assert address(f"{NAME}-private").startswith("git@" if has_key else "https://")


@pytest.mark.parametrize("event", ["push", "pull_request"])
def test_in_a_container_the_checkout_has_another_owner(github, step, monkeypatch, event):
    own = application(name="addons", path="addons", repoURL=f"{github.web.url}/{NAME}")
    before = github.repository.commit({"app.yaml": own, "addons/values.yaml": TWO_MARKERS})
    change = {"app.yaml": application(name="addons", path="absent", repoURL=f"{github.web.url}/{NAME}")}
    if event == "push":
        github.start("push", github.repository.commit(change), before=before, ref="refs/heads/main")
    else:
        github.pull_request(change)
    if os.getuid():
        pytest.skip("only root can give files away")
    for path in (github.workspace, *github.workspace.rglob("*")):
        os.chown(path, 1001, 1001)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert subprocess.run(["git", "status"], cwd=github.workspace, capture_output=True).returncode
    done = step(arguments="--offline")
    assert (done.code, done.outputs["errors"], done.outputs["unchecked"]) == (1, "1", "0")


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"fail_on": "always"}, "the input fail-on is 'always'"),
        ({"stage": "apply"}, "the input stage is 'apply'"),
        ({"environment": "absent"}, "has no such environment"),
        ({"paths": "'charts"}, "the input paths"),
        ({"paths": "absent"}, "absent: No such file"),
        ({"arguments": "--nothing"}, "--nothing"),
        ({"argocd_version": "2.1"}, "unknown Argo CD release '2.1'"),
        ({"since": "absent"}, "cannot fetch the base absent"),
        ({"github_token": "expired"}, "cannot fetch the base"),
        ({"sarif_file": "charts"}, "charts: cannot write the report"),
    ],
)
def test_what_stops_the_step_is_one_annotation(github, step, inputs, cause):
    github.pull_request({})
    done = step(**inputs)
    [error] = commands(done.log)
    assert (done.code, error.name) == (2, "error")
    assert cause in error.message


def test_the_bases_checkout_of_pull_request_target_does_not_pass_for_the_pull_request(github, step):
    sha = github.repository.git("rev-parse", "HEAD")
    github.start("pull_request_target", sha, pull_request={"head": {"sha": "1" * 40}, "base": {"sha": sha}})
    assert "run on `pull_request`" in step().log
