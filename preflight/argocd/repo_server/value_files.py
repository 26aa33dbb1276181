"""Which files the entries of `valueFiles` and `fileParameters` mean."""

from __future__ import annotations

import csv
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.globs.dialects import doublestar_match, is_valid_doublestar
from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.source_types import is_outside
from preflight.argocd.repo_server.variables import Variables, substitute
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import Unchecked

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_GLOB = re.compile(r"[*?\[]")
_CSV_LINE = re.compile(r'[^",\r\n]{0,4096}(?:,(?:"(?:[^"]|""){0,4096}"|[^",\r\n]{0,4096}))*')


class Target(NamedTuple):
    """A path in a tree, or with no tree a URL."""

    tree: Tree | None
    path: str

    @property
    def is_missing(self) -> bool:
        return self.tree is not None and not self.tree.is_file(self.path) and not self.tree.is_folder(self.path)


class Listed(NamedTuple):
    entry: Node
    target: Target
    passed: bool


def ref_name(entry: str) -> str:
    return entry.partition("/")[0] if entry.startswith("$") else ""


def glob_folder(path: str) -> str:
    """The path itself, or for a glob the folder below which it looks."""
    return posixpath.dirname(re.split(r"[*?\[{]", path)[0]) if _GLOB.search(path) else path


@dataclass(frozen=True)
class Resolver:
    tree: Tree
    folder: str
    refs: Mapping[str, Tree]
    variables: Variables
    release: Release

    def target(self, entry: Node, *, takes_refs: bool = True) -> Target:
        tree, folder, written = self.tree, self.folder, entry.string_at()
        if takes_refs and (ref := ref_name(written)) in self.refs:
            tree, folder, written = self.refs[ref], "", written.removeprefix(ref)
        written = substitute(written, self.variables)
        if scheme := _SCHEME.match(written):
            if scheme[1].lower() not in ("http", "https"):
                raise Failed(Cause.VALUE_FILE_SCHEME, f"the URL scheme '{scheme[1].lower()}' is not allowed", entry)
            return Target(None, written)
        path = joined("" if written.startswith("/") else folder, written)
        if not path:
            raise Failed(
                Cause.VALUE_FILE_MISSING, "internal error: failed to resolve path. Check logs for more details", entry
            )
        if is_outside(path) or (real := tree.real_path(path)) is None:
            raise Failed(Cause.VALUE_FILE_OUTSIDE, f"file '{written}' resolved to outside repository root", entry)
        return Target(tree, real if tree.is_link(path) else path)

    def value_files(self, entries: Sequence[Node], ignore_missing: bool) -> Iterator[Listed]:
        """One for each entry or match, in the order in which Helm gets them."""
        targets = [self.target(entry) for entry in entries]
        seen: set[Target] = set()
        for entry, target in zip(entries, targets, strict=True):
            if target.tree and self.release.has(Feature.VALUE_FILE_GLOBS) and _GLOB.search(target.path):
                matches = _matches(target.tree, target.path, entry)
                if not matches and not ignore_missing:
                    raise Failed(
                        Cause.VALUE_FILE_MISSING,
                        f"values file glob {go_quoted(entry.string_at())} matched no files",
                        entry,
                    )
                found = [match for match in matches if match not in targets] if matches else [target]
            else:
                found = [target]
            for one in found:
                is_repeat = one in seen and self.release.has(Feature.VALUE_FILES_COUNT_ONCE)
                passed = not is_repeat and not (ignore_missing and one.is_missing)
                yield from (Listed(entry, part, passed) for part in (self._split(one, entry) if passed else [one]))
                seen.add(one)

    def _split(self, target: Target, entry: Node) -> list[Target]:
        """Helm reads the value of --values as a line of CSV. Argo CD has resolved only the start of that line."""
        if "," not in target.path and '"' not in target.path:
            return [target]
        if not _CSV_LINE.fullmatch(target.path):
            error = f'Error: invalid argument {go_quoted(target.path)} for "-f, --values" flag: parse error'
            raise Failed(Cause.VALUE_FILE_QUOTE, error, entry)
        first, *others = next(csv.reader([target.path]))
        # "-" is the standard input, which is empty.
        later = [self._opened_by_helm(other, entry) for other in others if other.strip() != "-"]
        return [self._inside(target.tree, first) if target.tree else Target(None, first), *later]

    def _opened_by_helm(self, name: str, entry: Node) -> Target:
        if name.lower().startswith(("http://", "https://")):
            return Target(None, name)
        # A second $ref is replaced with nothing, which leaves an absolute path.
        if not name or (name.startswith("/") and ",$" in entry.string_at()):
            raise Failed(Cause.VALUE_FILE_MISSING, f"Error: open {name}: no such file or directory", entry)
        return self._inside(self.tree, name if name.startswith("/") else joined(self.folder, name))

    def _inside(self, tree: Tree, path: str) -> Target:
        if path.startswith("/") or is_outside(path) or tree.resolve(path) is None:
            raise Unchecked(f"a comma in valueFiles makes Helm read {go_quoted(path)}, outside the repository")
        return Target(tree, path)


def _matches(tree: Tree, pattern: str, entry: Node) -> list[Target]:
    if not is_valid_doublestar(pattern):
        raise Failed(
            Cause.VALUE_FILE_GLOB,
            f"error expanding glob pattern {go_quoted(entry.string_at())}: syntax error in pattern",
            entry,
        )
    base = glob_folder(pattern)
    files = list(tree.walk(base)) if tree.is_folder(base) else []
    folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    found = [path for path in {*files, *folders} if len(path) > len(base) and doublestar_match(pattern, path)]
    # doublestar lists the folders that match first, parents before children, and then the names in each.
    found.sort(key=lambda path: (path.split("/")[:-1], path))
    return [Target(tree, path) for path in found]
