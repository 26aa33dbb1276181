import pytest

from preflight.files.tree import Tree
from preflight.model.errors import PreflightError


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / "root"
    for folder in (root / "a/b", root / ".git", tmp_path / "root2"):
        folder.mkdir(parents=True)
        (folder / "file").write_text(folder.name)
    links = {"deep": "a/b", "alias": "deep/file", "out": "../root2", "secret": "out/file", "git": ".git"}
    for name, target in (links | {"loop": "loop", "past-loop": "loop/../secret"}).items():
        (root / name).symlink_to(target)
    return Tree(root)


@pytest.mark.parametrize("path", ["a/b/file", "./a//b/file", "alias", "deep/file", "deep/../b/file"])
def test_paths_inside(tree, path):
    assert (tree.resolve(path), tree.read(path).text) == (tree.root / "a/b/file", "b")


@pytest.mark.parametrize(
    "path",
    ["../root2/file", "out/file", "secret", "past-loop", "loop/../out/file", ".git/file", "git/file", "a\0", ".."],
)
def test_paths_outside(tree, path):
    assert (tree.resolve(path), tree.is_file(path), tree.is_folder(path)) == (None, False, False)
    with pytest.raises(PreflightError, match="outside"):
        tree.read(path)


def test_the_root_and_absolute_paths(tree):
    assert {tree.resolve(path) for path in ("", ".", "a/..", str(tree.root))} == {tree.root}
    assert tree.resolve(f"{tree.root}2/file") is None


def test_how_paths_are_shown(tree):
    assert [tree.shown(path) for path in ("a/b", "./a//b/", "", "/a")] == ["a/b", "a/b", ".", "a"]
    assert [Tree(tree.root, scope="a", shown_as="x/a").shown(path) for path in ("a/b", "c")] == ["x/a/b", "x/c"]
