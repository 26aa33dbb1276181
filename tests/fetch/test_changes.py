import pytest

from preflight.fetch.git.changes import added_lines, changes_since, export_base, find_base
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from tests.servers.content import GitRepository

LONG = "".join(f"key{number}: {number}\n" for number in range(20))


@pytest.fixture
def repository(tmp_path):
    made = GitRepository(tmp_path / "repository")
    made.base = made.commit({"a/long.yaml": LONG, "ab/x.yaml": "x: 1\n", "é b.yaml": "b: 1\n", ".gitignore": "*.log\n"})
    return made


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_committed_staged_unstaged_and_untracked_changes_all_count(repository):
    repository.commit({"ab/x.yaml": None})
    for name in ("staged.yaml", "é b.yaml", "untracked.yaml", "ignored.log"):
        (repository.path / name).write_text(name)
    repository.git("add", "staged.yaml")
    (repository.path / "a/long.yaml").touch()
    changes = changes_since(repository.path, repository.base)
    assert changes.paths == {"ab/x.yaml", "staged.yaml", "é b.yaml", "untracked.yaml"}


@pytest.mark.parametrize("staged", [True, False])
def test_a_file_that_was_renamed_and_edited_keeps_its_old_name(repository, staged):
    (repository.path / "a/long.yaml").unlink()
    (repository.path / "moved.yaml").write_text(f"new: 1\n{LONG}")
    if staged:
        repository.git("add", "--all")
    before = everything_in(repository.path)
    assert changes_since(repository.path, repository.base).old_names == {"moved.yaml": "a/long.yaml"}
    assert everything_in(repository.path) == before


def test_the_base_is_where_the_branch_began(repository):
    repository.git("switch", "--create", "other")
    repository.commit({"other.yaml": ""})
    repository.git("switch", "main")
    repository.commit({"main.yaml": ""})
    assert find_base(WorkingCopy(repository.path), "other") == repository.base


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", ""])
def test_a_ref_that_is_no_commit_is_named(repository, ref):
    with pytest.raises(PreflightError, match=f"'{ref}' is no commit"):
        find_base(WorkingCopy(repository.path), ref)


def test_a_shallow_clone_is_told_what_to_fetch(repository, tmp_path):
    repository.commit({"new.yaml": ""})
    repository.git("clone", "--depth=1", repository.url, str(tmp_path / "clone"))
    with pytest.raises(PreflightError, match="git fetch --unshallow"):
        find_base(WorkingCopy(tmp_path / "clone"), "HEAD^")


def test_a_part_of_the_base_can_be_exported(repository, tmp_path):
    repository.commit({"a/long.yaml": "edited"})
    (tmp_path / "base").mkdir()
    export_base(repository.path, repository.base, tmp_path / "base", ["a", "é b.yaml", "absent"])
    assert Tree(tmp_path / "base").files == ["a/long.yaml", "é b.yaml"]
    assert (tmp_path / "base/a/long.yaml").read_text() == LONG


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        (b"a\nb\n", b"x\na\ny\nz\nb\n", {1, 3, 4}),
        (b"a\nb\n", b"b\n", set()),
        (b"a\nb", b"\xef\xbb\xbfa\r\nb\r\nc\r\n", {3}),
        ("a\nb\n".encode("utf-16"), "a\nx\nb\n".encode("utf-16"), {2}),
    ],
)
def test_added_lines(old, new, added):
    assert added_lines(SourceFile("f", old), SourceFile("f", new)) == added
