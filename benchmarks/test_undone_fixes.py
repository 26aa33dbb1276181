"""Pull requests on public GitOps repositories. Most undo a real commit that mended a sync.

The commits were chosen by their message and diff, before preflight ran on any. They are model-labelled.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.gitops import GOVUK
from benchmarks.histories import clone, git

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("programs_at_hand")]
FIXES = [json.loads(line) for line in (Path(__file__).parents[1] / "corpus/sync-fixes.jsonl").read_text().splitlines()]
AUTHOR = ("-c", "user.name=preflight", "-c", "user.email=preflight@example.com")


@pytest.fixture
def checked_out(tmp_path_factory, monkeypatch):
    """Each repository is cloned once, and all share one cache."""
    top = tmp_path_factory.getbasetemp() / "undone"
    top.mkdir(exist_ok=True)
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(top / "cache"))

    def at(name, commit, config=None):
        folder = top / name.replace("/", "+")
        if not folder.exists():
            clone(name, folder)
            (folder / ".git/info").mkdir(exist_ok=True)
            (folder / ".git/info/exclude").write_text(".preflight.toml\n")
        git(folder, "update-ref", "--no-deref", "HEAD", commit)
        git(folder, "read-tree", "-u", "--reset", "HEAD")
        assert git(folder, "rev-parse", "HEAD") == commit
        (folder / ".preflight.toml").unlink(missing_ok=True)
        if config:
            (folder / ".preflight.toml").write_text(config)
        return folder

    return at


def proposed(folder, base):
    """Commits what has changed. Gives the exit code, and the errors and warnings."""
    git(folder, *AUTHOR, "commit", "--all", "--message", "Propose a change")
    words = ["check", "--offline", "--since", base, "--format", "json"]
    run = subprocess.run([sys.executable, "-m", "preflight", *words], cwd=folder, capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stderr
    return run.returncode, [one for one in json.loads(run.stdout)["findings"] if one["severity"] != "note"]


def brief(findings):
    return {f"{one['severity']} {one['rule']} {one['path']}" for one in findings}


@pytest.mark.parametrize("fix", FIXES, ids=[fix["commit"][:7] for fix in FIXES])
def test_an_undone_fix(fix, checked_out):
    """Those that pass are stopped or warned of. A known miss counts as an expected failure, and must raise no alarm."""
    folder = checked_out(fix["repo"], fix["commit"], fix.get("config"))
    git(folder, "read-tree", "-u", "--reset", "HEAD~")
    code, findings = proposed(folder, fix["commit"])
    assert brief(findings) == {fix["expected"]} - {None}
    if not fix["expected"]:
        pytest.xfail(fix["missed_because"])
    assert code == fix["expected"].startswith("error")


def test_a_misspelt_list_of_applications_is_one_error_until_it_is_said_to_be_meant(checked_out):
    folder, path = checked_out(GOVUK.name, GOVUK.commit), "charts/app-config/values-integration.yaml"
    values = (folder / path).read_text().replace("\ngovukApplications:", "\ngovukAplications:")
    (folder / path).write_text(values)
    code, findings = proposed(folder, GOVUK.commit)
    assert (code, len(findings), brief(findings)) == (1, 1, {f"error application-deleted {path}"})
    assert values.split("\n")[findings[0]["line"] - 1].startswith("govukAplications:")
    print(findings[0]["message"], findings[0]["fix"], sep="\n")

    [comment] = (part for part in findings[0]["fix"].split("  ") if part.startswith("# preflight:"))
    with (folder / path).open("a") as file:
        file.write(f"{comment}\n")
    assert proposed(folder, GOVUK.commit) == (0, [])
