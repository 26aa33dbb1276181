"""An entry of `valueFiles` or `fileParameters` that leads to no file."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from preflight.analysis.diagnosis import Diagnosis, argocd, diagnose, failed
from preflight.analysis.helm_source import is_written_once, key_location
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Cause, Failure, Stage
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.value_files import ref_name
from preflight.argocd.repo_server.variables import REFERENCE
from preflight.documents.nodes import Node
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.helm.spelling import is_slip
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource, ValueFile

_ONE_EACH = "give each file an entry, and a name with no comma"
_EXTENSION = re.compile(r"\.(?:ya?ml|json)$")


def check(rendered: Subject) -> Iterator[Finding]:
    for source, _ in rendered.failing_at(Stage.VALUE_FILE):
        missing = (one for one in _listed(source) if one.passed and one.tree and not one.file)
        by_entry: defaultdict[Node | None, list[ValueFile]] = defaultdict(list)
        for one in missing:
            by_entry[one.entry].append(one)
        for failure in source.failures:
            yield _error(rendered, source, failure, by_entry[failure.node].pop(0) if by_entry[failure.node] else None)
    for source in rendered.sources:
        yield from _ignored(rendered, source)


def _error(rendered: Subject, source: RenderedSource, failure: Failure, listed: ValueFile | None) -> Finding:
    assert failure.node
    cause = diagnose(failure)
    if failure.cause is Cause.VALUE_FILE_MISSING:
        plain = cause._replace(message=f"There is no {listed.path}") if listed else cause
        cause = _Entry(rendered, source, failure.node, listed).cause(guess=True) or plain
    return failed(rendered, failure, cause._replace(subject=failure.node.string_at()))


def _listed(source: RenderedSource) -> list[ValueFile]:
    return list(source.helm.value_files) if source.helm else []


def _ignored(rendered: Subject, source: RenderedSource) -> Iterator[Finding]:
    """An optional file is the purpose of ignoreMissingValueFiles. One that exists under another path is not."""
    for listed in _listed(source):
        if listed.tree and not listed.file and not listed.passed:
            cause = _Entry(rendered, source, listed.entry, listed).cause(guess=False)
            is_alone = is_written_once(rendered.application) and not any(one.passed for one in _listed(source))
            yield Finding(
                Severity.WARNING if cause or is_alone else Severity.NOTE,
                listed.entry.location(),
                f"{cause.message if cause else f'There is no {listed.path}'}, and ignoreMissingValueFiles hides that",
                related=cause.related if cause else (),
                fix=cause.fix if cause else "correct the path, unless the file is optional",
                subject=listed.entry.string_at(),
            )


class _Entry(NamedTuple):
    rendered: Subject
    source: RenderedSource
    node: Node
    listed: ValueFile | None

    def cause(self, *, guess: bool) -> Diagnosis | None:
        """With `guess`, a file of the same name anywhere is reason enough."""
        written = self.node.string_at()
        ref = ref_name(written)
        refs = {f"${source.string_at('ref')}": source for source in self.rendered.application.sources}
        if ref and not ref.lstrip("${").startswith("ARGOCD_") and (ref not in refs or len(refs) < 2):
            return Diagnosis(f"{ref} names no other source", f"use sources, and give one of them  ref: {ref[1:]}")
        if ",$" in written and ",$ARGOCD_" not in written:
            return Diagnosis("A $ref counts only at the start of an entry", _ONE_EACH)
        variables = (match[0] for match in REFERENCE.finditer(written.removeprefix(ref)) if match[0] != "$$")
        if lost := next((variable for variable in variables if "ARGOCD_APP_" not in variable), None):
            return Diagnosis(f"Argo CD replaces {lost} in this path with nothing", "only its build variables are set")
        has_globs = self.rendered.environment.release.has(Feature.VALUE_FILE_GLOBS)
        if re.search(r"[*?\[]", written) and not has_globs:
            return Diagnosis(f"{argocd(self.rendered)} expands no glob in valueFiles", "list each file")
        if not self.listed or not self.listed.tree:
            return Diagnosis("This glob matches no file", "correct it") if re.search(r"[*?\[]", written) else None
        if "," in written and "*" not in written:
            split = f"Helm splits this entry at its commas, and there is no {self.listed.path}"
            message = split if self.listed.passed else "Argo CD looks for one file with this whole name"
            return Diagnosis(message, _ONE_EACH)
        return self._elsewhere(self.listed.tree, self.listed.path, refs.get(ref), guess)

    def _elsewhere(self, tree: Tree, path: str, ref: Node | None, guess: bool) -> Diagnosis | None:
        written, checked = self.node.string_at(), self.rendered.tree
        if tree.is_hidden(path) and tree.kind(path):
            return Diagnosis(f"git ignores {path}, so Argo CD will not find it", "commit the file")
        if ref and (prefix := ref.string_at("path")) and self._is_spare(tree, found := joined(prefix, path)):
            related = (key_location(ref, ("path",), "not put in front"),)
            message = f"{ref_name(written)} is the top of the repository, not the path of its source"
            return Diagnosis(message, f"write {self._spelling(found)}", related=related)
        if similar := next((other for other in _respelt(tree, path) if self._is_spare(tree, other)), None):
            return Diagnosis(f"There is no {path}", f"write {self._spelling(similar)}")
        if ref is None and "/" in written.strip("./") and self._is_spare(checked, found := joined("", written)):
            return self._outside_chart(found)
        name = posixpath.basename(path)
        home = tree if ref else checked
        namesakes = [other for other in home.files if posixpath.basename(other) == name] if guess else []
        if len(namesakes) == 1 and self._is_spare(home, namesakes[0]):
            found = namesakes[0]
            return (
                Diagnosis(f"There is no {path}", f"write {self._spelling(found)}")
                if ref
                else self._outside_chart(found)
            )
        return None

    def _outside_chart(self, path: str) -> Diagnosis:
        if self.source.is_local:
            return Diagnosis(
                "This path is taken from the chart's folder, which has no such file", f"write {self._spelling(path)}"
            )
        fix = f"add this repository as a second source with  ref: values  and write $values/{path}"
        return Diagnosis("This path is looked up inside the chart, not in this repository", fix)

    def _is_spare(self, tree: Tree, path: str) -> bool:
        return tree.is_file(path) and not any(one.tree is tree and one.path == path for one in _listed(self.source))

    def _spelling(self, path: str) -> str:
        ref = ref_name(self.node.string_at())
        return f"{ref}/{path}" if ref else posixpath.relpath(f"/{path}", f"/{self.source.folder}")


def _respelt(tree: Tree, path: str) -> Iterator[str]:
    """The files whose path differs only in case, separators, extension, or a typing error in one word."""
    words = _words(path)
    for other, other_words in _words_of_files(tree).get(len(words), ()):
        differing = [pair for pair in zip(words, other_words, strict=True) if pair[0] != pair[1]]
        if other.count("/") == path.count("/") and len(differing) <= 1 and all(is_slip(*pair) for pair in differing):
            yield other


def _words(path: str) -> list[str]:
    return re.split(r"[-_./]", _EXTENSION.sub("", path.lower()))


@lru_cache(maxsize=8)
def _words_of_files(tree: Tree) -> dict[int, list[tuple[str, list[str]]]]:
    by_length: dict[int, list[tuple[str, list[str]]]] = {}
    for path in filter(_EXTENSION.search, tree.files):
        by_length.setdefault(len(words := _words(path)), []).append((path, words))
    return by_length
