"""The manual's configuration, run by the real pre-commit from git's own hook."""

import os
import subprocess
import sys

import pytest

from tests.action.manual import example
from tests.action.samples import BROKEN, TEMPLATE, TWO_MARKERS
from tests.builders import application, chart
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real

SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
COMMIT = ("git", "-c", "user.name=preflight", "-c", "user.email=preflight@example.com", "commit", "--all", "-m", "Edit")


@pytest.fixture(scope="module")
def hooks_home(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


@pytest.fixture
def hooked(release, offline_pip, hooks_home, tmp_path):
    def start(hook, files):
        config = example("ignoring.md", "The pre-commit hooks").replace(
            "id: preflight", f"{{id: {hook}, args: [--offline]}}"
        )
        config = config.replace("https://github.com/OWNER/preflight", release.url)
        repository = GitRepository(tmp_path)
        repository.commit(files | {".pre-commit-config.yaml": config})
        environment = os.environ | offline_pip | {"PRE_COMMIT_HOME": str(hooks_home), "GIT_CONFIG_GLOBAL": os.devnull}

        def run(command, edits=None):
            for name, text in (edits or {}).items():
                (tmp_path / name).write_text(text)
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            return done.returncode, done.stdout + done.stderr

        assert run([*PRE_COMMIT, "install"])[0] == 0
        return run

    return start


def test_the_hook_judges_the_repository_and_not_named_files(hooked):
    run = hooked("preflight", {"app.yaml": application(name="addons", path="addons"), "addons/settings.yaml": SETTINGS})
    assert run([*PRE_COMMIT, "run", "--all-files"])[0] == 0
    run(["git", "add", "--all"], {"addons/values.yaml": BROKEN})
    code, output = run(COMMIT)
    assert code == 1
    assert 'Application "addons"' in output
    assert "addons/values.yaml:5" in output


def test_the_hook_for_new_findings_lets_old_ones_by(hooked):
    run = hooked("preflight-new", chart(TEMPLATE, TWO_MARKERS, "new") | chart(TEMPLATE, BROKEN, "old"))
    assert run(COMMIT, {"old/values.yaml": f"image: web\n{BROKEN}"})[0] == 0
    code, output = run(COMMIT, {"new/values.yaml": BROKEN})
    assert (code, "new/values.yaml:5" in output, "old/values.yaml" in output) == (1, True, False)
