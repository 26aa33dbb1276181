"""From the targets on the command line to the files and trees that they mean."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.repo_server.verdicts import STANDARD_INPUT
from preflight.files.tree import Tree, is_archive, read_file, refuse_if_large
from preflight.jobs.targets.repository_root import marked_root, root_of, root_of_folder
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.settings.options import Options

if TYPE_CHECKING:
    from preflight.fetch.git.working_copy import WorkingCopy


class Target(NamedTuple):
    """A tree to search, or files that the user named, or both where named files are checked through `--app`."""

    root: Path
    """The repository's folder, which may hold the config."""
    tree: Tree | None = None
    named: tuple[SourceFile, ...] = ()
    working_copy: WorkingCopy | None = None
    is_fetched: bool = False
    url: str | None = None
    """The git URL that the tree was fetched from, at `ref`."""
    ref: str = ""

    def read(self, path: Path) -> SourceFile:
        """A file that a flag names: one of the current folder or else of the tree, shown as the tree shows it."""
        if self.tree is None:
            return read_file(path, str(path))
        if not os.path.lexists(path) and self.tree.is_file(inside := os.path.join(self.tree.scope, path)):  # noqa: PTH118
            return self.tree.read(os.path.normpath(inside))
        place = path.absolute().parent.resolve() / path.name
        if place.is_relative_to(self.tree.root) and os.path.lexists(place):
            return self.tree.read(place.relative_to(self.tree.root).as_posix())
        return read_file(path, str(path), writable=True)


class Opened(NamedTuple):
    targets: list[Target]
    errors: list[str]


def open_targets(names: Sequence[str], options: Options) -> Opened:
    """Files of one repository make one target, so that rules can join them."""
    opened = Opened([], [])
    named: dict[Path, list[SourceFile]] = {}
    for name in dict.fromkeys(names):
        try:
            if name == "-" or (os.path.lexists(name) and not Path(name).is_dir() and not is_archive(name)):
                named.setdefault(surroundings(name).root, []).append(read_named(name))
            else:
                opened.targets.append(_open_tree(name, "" if len(names) == 1 else name, options))
        except PreflightError as error:
            opened.errors.append(str(error))
        except OSError as error:
            opened.errors.append(f"{name}: {error.strerror}")
    for root, files in named.items():
        if options.apps and all(file.local for file in files):
            target = repository_of([file.path for file in files], options)
            opened.targets.append(target._replace(named=tuple(target.read(Path(file.path)) for file in files)))
        else:
            opened.targets.append(Target(root, named=tuple(files)))
    return opened


def read_named(name: str) -> SourceFile:
    """A file, or standard input for `-`."""
    if name != "-" and not Path(name).is_fifo():
        _refuse_link_out_of_repository(name)
        return read_file(Path(name), name, writable=True)
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
        data = stream.read(limits.FILE_BYTES + 1)
    refuse_if_large(len(data), STANDARD_INPUT)
    return SourceFile(STANDARD_INPUT, data)


def repository_of(files: Sequence[str], options: Options) -> Target:
    """The whole repository that holds `files`."""
    root = root_of(files, options.apps, options.repo_urls)
    shown = str(root) if Path(files[0]).is_absolute() else os.path.relpath(root)
    return _local(root, root, "" if shown == "." else shown)


def surroundings(name: str) -> Target:
    """Where the config for a file is looked for."""
    return Target(marked_root(Path(name).absolute().parent.resolve()) or Path.cwd())


def _refuse_link_out_of_repository(name: str) -> None:
    """A shell's glob, or a hook, names whatever links a stranger has committed."""
    path = Path(os.path.abspath(name))  # noqa: PTH100
    if (root := marked_root(path.parent)) and not Tree(root).resolve(path.relative_to(root).as_posix()):
        raise PreflightError(f"{name}: leads outside the repository, so it is not read")


def _open_tree(name: str, shown_as: str, options: Options) -> Target:
    if Path(name).is_dir():
        folder = Path(name).resolve()
        return _local(root_of_folder(folder, options.repo_urls), folder, shown_as)

    from preflight.fetch import urls
    from preflight.fetch.network import Network
    from preflight.fetch.targets import is_remote, open_remote, split_ref

    fetched = open_remote(name, Network(options.offline, options.allowed_hosts, options.progress))
    if fetched is None:
        raise PreflightError(f"{name}: No such file or directory")
    if not is_remote(name):
        return Target(fetched, Tree(fetched, shown_as=name), is_fetched=True)
    url, ref = split_ref(name)
    return Target(fetched, Tree(fetched, shown_as=urls.redact(shown_as)), is_fetched=True, url=url, ref=ref)


def _local(root: Path, folder: Path, shown_as: str) -> Target:
    from preflight.fetch.git.working_copy import WorkingCopy

    copy = WorkingCopy.find(root)
    # A config below the top of a git repository marks a repository of its own, of which git knows nothing.
    copy = copy if copy and copy.root == root else None
    scope = "" if folder == root else folder.relative_to(root).as_posix()
    tree = Tree(root, scope=scope, shown_as=shown_as, writable=True, hidden=copy.ignored if copy else ())
    if tree.is_hidden(scope):
        return _local(folder, folder, shown_as)
    return Target(root, tree, working_copy=copy)
