"""Which folder is the top of the repository, from which an Application's paths start."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from preflight.files.tree import Tree, read_file
from preflight.model.files import SourceFile
from preflight.settings.config import NAME

_PATH = re.compile(r"""\bpath["']?:[ \t]*["']?(\w[\w./-]*)""")


def marked_root(folder: Path) -> Path | None:
    """The nearest folder that holds a git repository or a config."""
    marks = (".git", NAME)
    return next((place for place in (folder, *folder.parents) if any(os.path.lexists(place / m) for m in marks)), None)


def root_of(files: Sequence[str], apps: Sequence[str], repo_urls: Sequence[str]) -> Path:
    """The repository that holds `files`. Where nothing marks it, the paths in the files `apps` tell."""
    here, folders = Path.cwd(), [Path(name).absolute().parent.resolve() for name in (*files, *apps)]
    common, marked = Path(os.path.commonpath(folders)), marked_root(folders[0])
    top = marked or (here if folders[0].is_relative_to(here) else common)
    if marked and not _names_another_repository(marked, repo_urls):
        return marked
    written = [read_file(Path(name), name) for name in apps if Path(name).is_file()]
    below = [place for place in (folders[0], *folders[0].parents) if place.is_relative_to(top)]
    return next((place for place in reversed(below) if _fits(place, written)), top)


def root_of_folder(folder: Path, repo_urls: Sequence[str]) -> Path:
    """A folder of a checkout is a repository itself if `--repo-url` names another, whose paths fit only there."""
    marked = marked_root(folder) or folder
    if marked == folder or not _names_another_repository(marked, repo_urls):
        return marked
    from preflight.discover.search import application_files

    tree = Tree(folder)
    written = list(filter(None, map(tree.read_if_possible, application_files(tree))))
    return folder if _fits(folder, written) and not _fits(marked, written) else marked


def _names_another_repository(root: Path, repo_urls: Sequence[str]) -> bool:
    if not repo_urls or os.path.lexists(root / NAME):
        return False
    from preflight.fetch.git.working_copy import WorkingCopy
    from preflight.fetch.urls import same_repository

    return not any(same_repository(url, remote) for url in repo_urls for remote in WorkingCopy(root).remote_urls)


def _fits(root: Path, applications: Iterable[SourceFile]) -> bool:
    tree = Tree(root)
    return any(tree.is_folder(path) for file in applications for path in _PATH.findall(file.text))
