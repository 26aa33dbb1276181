import json

import pytest

from tests.builders import chart_yaml
from tests.scan.corpus import preflight
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files, index, package
from tests.servers.registry import push, registry
from tests.servers.web import WebServer

FILE = "charts/web/values.yaml"
FILLER = "".join(f"key{number}: {number}\n" for number in range(30))


@pytest.fixture
def repository(tmp_path):
    return GitRepository(tmp_path / "repository")


def history(target, *flags, code=1):
    finished = preflight("bisect", target, "--history", "--format=json", *flags)
    assert finished.code == code, finished.err
    return json.loads(finished.out)["history"]


def release(repository, version, values):
    return repository.commit(chart_files("web", values, version), f"Release {version}")


def versions(found):
    return found["last_good_version"], found["first_bad_version"]


def test_the_commit_its_lines_and_the_versions_around_it(repository):
    release(repository, "1.0.0", GOOD)
    release(repository, "1.1.0", GOOD + "extra: []\n")
    parent = repository.commit({"README.md": ""})
    culprit = repository.commit({FILE: BAD}, "Add an example")
    found = history(repository.path / FILE)
    assert (versions(found), found["chart_version"]) == (("1.1.0", None), "1.1.0")

    release(repository, "1.2.0", BAD + FILLER)
    release(repository, "1.3.0", FILLER + BAD)
    found = history(repository.path / FILE)
    assert (found["answer"], found["commit"], found["parent"]) == ("found", culprit, parent)
    assert versions(found) == ("1.1.0", "1.2.0")
    added = [(line["line"], line["is_cause"]) for line in found["added_lines"]]
    assert added == [(4, True), (5, True), (6, True), (7, False)]
    text = preflight("bisect", repository.path / FILE, "--history").out
    for part in (f"began to fail at commit {culprit}", "Add an example", "first bad version: 1.2.0", ">    6 + #"):
        assert part in text


def test_a_tag_says_what_a_version_shipped(repository):
    release(repository, "1.0.0", GOOD)
    release(repository, "1.1.0", GOOD)
    repository.commit({FILE: BAD})
    repository.git("tag", "web-1.1.0")
    repository.git("tag", "other-1.0.0")
    assert versions(history(repository.path / FILE)) == ("1.0.0", "1.1.0")


@pytest.mark.parametrize("pattern", ["GBGB", "GBBBBBBGB", "BGBBBBBBB", "GBGBGBBB"])
def test_broken_healed_and_broken_again(repository, pattern):
    values = {"G": GOOD, "B": BAD}
    commits = [release(repository, f"1.{n}.0", f"{values[state]}n: {n}\n") for n, state in enumerate(pattern)]
    good = pattern.rindex("G")
    found = history(repository.path / FILE)
    assert (found["commit"], versions(found)) == (commits[good + 1], (f"1.{good}.0", f"1.{good + 1}.0"))


def test_renames_of_the_file_and_of_the_chart(repository):
    repository.commit({"old/Chart.yaml": chart_yaml("web", "1.0.0"), "old/é a.yaml": GOOD + FILLER})
    culprit = repository.commit({"old/Chart.yaml": chart_yaml("web", "1.1.0"), "old/é a.yaml": BAD + FILLER})
    repository.git("mv", "old/é a.yaml", "old/values.yaml")
    repository.commit({"old/values.yaml": BAD + FILLER + "more: 1\n"})
    repository.git("mv", "old", "new")
    repository.commit({})
    repository.git("mv", "new/values.yaml", "new/staged.yaml")
    found = history(repository.path / "new/staged.yaml")
    assert (found["commit"], found["path"], versions(found)) == (culprit, "old/é a.yaml", ("1.0.0", "1.1.0"))


def test_a_rename_can_itself_be_the_cause(repository):
    repository.commit({"values.txt": BAD})
    culprit = repository.commit({"values.txt": None, "values.yaml": BAD})
    found = history(repository.path / "values.yaml")
    assert (found["answer"], found["commit"], found["added_lines"]) == ("found", culprit, [])


@pytest.mark.parametrize("on_main", ["top: 1\n", "# kind: A\n"])
def test_merges(repository, on_main):
    """A branch can break the file alone, or only together with what the main line did meanwhile."""
    together = "kind" in on_main
    release(repository, "1.0.0", GOOD + FILLER)
    repository.git("switch", "--create", "topic")
    topic = repository.commit(
        {FILE: GOOD + FILLER + "# apiVersion: v1\n# metadata:\n" + "# kind: A\n" * (not together)}
    )
    repository.git("switch", "main")
    release(repository, "1.1.0", on_main + GOOD + FILLER)
    repository.git("merge", "topic")
    merge = repository.git("rev-parse", "HEAD")
    repository.commit({"charts/web/Chart.yaml": chart_yaml("web", "1.2.0")})
    found = history(repository.path / FILE)
    assert (found["commit"], versions(found)) == (merge if together else topic, ("1.1.0", "1.2.0"))


def test_a_file_that_never_passed(repository):
    repository.commit({"values.yaml": GOOD})
    repository.commit({"values.yaml": None})
    added = repository.commit({"values.yaml": BAD})
    repository.commit({"values.yaml": BAD + FILLER})
    found = history(repository.path / "values.yaml")
    assert (found["answer"], found["commit"], versions(found)) == ("always", added, (None, None))


def test_a_shallow_clone(repository, tmp_path):
    commits = [release(repository, f"1.{n}.0", f"{GOOD if n < 2 else BAD}n: {n}\n") for n in range(4)]
    for depth, expected in {1: (None, commits[3]), 2: (None, commits[2]), 3: (commits[2], None)}.items():
        repository.git("clone", f"--depth={depth}", repository.url, str(tmp_path / str(depth)))
        found = history(tmp_path / str(depth) / FILE)
        assert (found["commit"], found["oldest_seen"]) == expected
    assert "git fetch --unshallow" in preflight("bisect", tmp_path / "1" / FILE, "--history").out


def test_a_partial_clone_says_what_is_missing(repository, tmp_path):
    release(repository, "1.0.0", GOOD)
    release(repository, "1.1.0", BAD)
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "--filter=blob:none", repository.url, str(tmp_path / "clone"))
    finished = preflight("bisect", tmp_path / "clone" / FILE, "--history")
    assert (finished.code, "partial clone" in finished.err) == (2, True)


def test_uncommitted_changes_count_and_nothing_is_touched(repository, tmp_path):
    repository.commit({FILE: GOOD})
    (repository.path / FILE).write_text(BAD)
    (repository.path / "untracked.yaml").write_text(BAD)
    assert {history(repository.path / name)["answer"] for name in (FILE, "untracked.yaml")} == {"uncommitted"}
    culprit = repository.commit({})
    repository.git("worktree", "add", str(tmp_path / "linked"))
    (repository.path / FILE).write_text(BAD + FILLER)

    def snapshot():
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.rglob("*") if file.is_file()}

    before = snapshot()
    assert {history(root / FILE)["commit"] for root in (repository.path, tmp_path / "linked")} == {culprit}
    assert snapshot() == before
    (repository.path / FILE).write_text(GOOD)
    assert history(repository.path / FILE, code=0)["answer"] == "passes"


def test_a_command_judges_and_may_skip(repository):
    commits = [repository.commit({FILE: text}) for text in (GOOD, "skip: 1\n", "bad: 1\n", "bad: 2\n")]
    found = history(repository.path / FILE, "--run", "grep -q skip {} && exit 125; ! grep -q bad {}")
    assert (found["commit"], found["skipped"]) == (commits[2], [commits[1]])


def test_what_has_no_history(repository, tmp_path):
    (tmp_path / "values.yaml").write_text(BAD)
    repository.commit({"README.md": "a\n"})
    for target, message in [
        (tmp_path / "values.yaml", "not in a git repository"),
        (repository.url, "has no values.yaml"),
    ]:
        finished = preflight("bisect", target, "--history")
        assert (finished.code, message in finished.err) == (2, True)


PUBLISHED = {"1.0.0": BAD, "1.9.0": GOOD, "1.10.0-rc.1": BAD, "1.10.0": BAD, "1.11.0": BAD + FILLER}


@pytest.mark.real
def test_the_versions_of_a_chart_repository(tmp_path):
    with WebServer(tmp_path / "web") as web:
        for version, values in (PUBLISHED | {"1.9.1": GOOD}).items():
            package(web.folder, "web", version, values)
        index(web.folder)
        (web.folder / "web-1.9.1.tgz").unlink()
        found = history(f"{web.url}/web")
        assert (versions(found), found["skipped"]) == (("1.9.0", "1.10.0"), ["1.9.1"])
        assert [line["line"] for line in found["added_lines"]] == [3, 4, 5, 6, 7]
        assert "/web-1.0.0.tgz" not in web.paths
        assert history(f"{web.url}/web@1.0.0")["answer"] == "always"
        assert history(f"{web.url}/web@1.9.0", code=0)["answer"] == "passes"


@pytest.mark.real
def test_the_versions_in_a_registry(tmp_path):
    with registry(tmp_path / "registry") as host:
        for version, values in PUBLISHED.items():
            push(package(tmp_path, "web", version, values), f"oci://{host}/team")
        assert versions(history(f"oci://{host}/team/web")) == ("1.9.0", "1.10.0")


def test_a_history_of_many_pages(repository, monkeypatch):
    monkeypatch.setattr("preflight.fetch.git.history._PAGE", 2)
    commits = [release(repository, f"1.{n}.0", f"{GOOD if n < 2 else BAD}n: {n}\n") for n in range(8)]
    found = history(repository.path / FILE)
    assert (found["commit"], versions(found)) == (commits[2], ("1.1.0", "1.2.0"))
