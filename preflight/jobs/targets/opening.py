"""From the targets on the command line to the files and trees that they mean."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.repo_server.verdicts import STANDARD_INPUT
from preflight.files.tree import Tree, is_archive, read_file, refuse_if_large
from preflight.jobs.targets.repository_root import marked_root, root_of, root_of_folder
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.settings.options import Options
from preflight.settings.target import Target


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
                named.setdefault(surroundings(name).files.root, []).append(read_named(name))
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
            opened.targets.append(Target(Tree(root, writable=True), named=tuple(files)))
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
    return Target(Tree(marked_root(Path(name).absolute().parent.resolve()) or Path.cwd(), writable=True))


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
        return Target(Tree(fetched, shown_as=name), True, is_fetched=True)
    url, ref = split_ref(name)
    return Target(Tree(fetched, shown_as=urls.redact(shown_as)), True, is_fetched=True, url=url, ref=ref)


def _local(root: Path, folder: Path, shown_as: str) -> Target:
    from preflight.fetch.git.working_copy import WorkingCopy

    copy = WorkingCopy.find(root)
    # A config below the top of a git repository marks a repository of its own, of which git knows nothing.
    copy = copy if copy and copy.root == root else None
    scope = "" if folder == root else folder.relative_to(root).as_posix()
    tree = Tree(
        root, scope=scope, shown_as=shown_as, writable=True, hidden={*(copy.ignored if copy else ()), *_own_cache(root)}
    )
    if tree.is_hidden(scope):
        return _local(folder, folder, shown_as)
    return Target(tree, True, working_copy=copy)


def _own_cache(root: Path) -> list[str]:
    from preflight.system import cache

    with contextlib.suppress(PreflightError, ValueError):
        return [cache.root().resolve().relative_to(root).as_posix()]
    return []
