"""The manual's job for GitLab CI, run by a shell on a checkout like the runner's."""

import os
import subprocess
import sys
from urllib.parse import parse_qs

import pytest
from ruamel.yaml import YAML

from tests.action.manual import ROOT, example
from tests.builders import REPO_URL, application, config_map
from tests.harness.tools import program
from tests.servers.content import GitRepository
from tests.servers.web import Reply


@pytest.mark.real
def test_the_job_writes_the_page_and_comments(tmp_path, web):
    program("curl")
    checkout = GitRepository(tmp_path / "checkout")
    base = checkout.commit({"app.yaml": application(path="web", targetRevision="live"), "web/a.yaml": config_map()})
    checkout.git("switch", "--detach")
    checkout.commit({"web/a.yaml": config_map(data="k: changed")})
    checkout.git("remote", "add", "origin", REPO_URL.replace("://", "://gitlab-ci-token:job-token@"))
    web.intercept = lambda request: Reply(201)

    [job] = YAML(typ="safe").load(example("diff.md", "In a pull request")).values()
    installed = f'preflight() {{ "{sys.executable}" -P -m preflight "$@" --offline; }}'
    script = [installed if line.startswith("pip install") else line for line in job["script"]]
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "live"}
    variables |= {"CI_API_V4_URL": web.url, "CI_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7", "DIFF_TOKEN": "token"}
    variables |= {"PYTHONPATH": str(ROOT)}
    subprocess.run(["sh", "-ec", "\n".join(script)], cwd=checkout.path, env=os.environ | variables, check=True)

    [(request, _)] = web.log
    assert (request.path, request.headers["PRIVATE-TOKEN"]) == ("/projects/3/merge_requests/7/notes", "token")
    [comment], [page] = parse_qs(request.body.decode())["body"], job["artifacts"]["paths"]
    for report in (comment, (checkout.path / page).read_text()):
        assert "data.k" in report
        assert "job-token" not in report
