"""An `include` or `exclude` that does not match what it seems to."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from preflight.analysis.diagnosis import some_of
from preflight.analysis.directory_source import DirectorySource, directory_sources
from preflight.analysis.subject import Subject
from preflight.argocd.controller.spec import field
from preflight.argocd.globs.dialects import doublestar_match, gobwas_match, is_valid_gobwas
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from preflight.argocd.repo_server.manifests import is_manifest_name
from preflight.model.errors import Unchecked
from preflight.model.findings import Finding, Severity

_Problem = tuple[Severity, str, str]


def check(rendered: Subject) -> Iterator[Finding]:
    for directory in directory_sources(rendered):
        for name in filter(directory.pattern, ("include", "exclude")):
            problem = None
            # Such a pattern is reported when it is rendered, if Argo CD tries it on any file.
            with contextlib.suppress(Unchecked, GlobCrash):
                problem = _Glob(directory, name).problem()
            if problem:
                severity, message, fix = problem
                at = field(directory.source.spec, "directory", name).location()
                yield Finding(severity, at, message, fix=fix, subject=name)


class _Glob:
    def __init__(self, directory: DirectorySource, name: str) -> None:
        self.directory, self.name, self.pattern = directory, name, directory.pattern(name)
        self.paths = [path for path in directory.reachable if is_manifest_name(path)]
        self.matched = [path for path in self.paths if gobwas_match(self.pattern, path)]

    def problem(self) -> _Problem | None:
        if not is_valid_gobwas(self.pattern):
            return Severity.WARNING, f"This is no valid glob, so {self.name} matches no file", "check its brackets"
        return self._misses() or self._needs_recursion() or self._matches_nothing() or self._crosses_slash()

    def _misses(self) -> _Problem | None:
        matched = set(self.matched)
        unmatched = [path for path in self.paths if path not in matched]
        for part in _alternatives(self.pattern):
            is_idle = not any(gobwas_match(part, path) for path in self.matched)
            for reason, repaired in _repairs(part, self.directory.source.folder, is_idle):
                if missed := [path for path in unmatched if _may_match(repaired, path) and self._matters(path)]:
                    effect = "leaves out" if self.name == "include" else "does not exclude"
                    message = f"{reason}, so this {effect} {some_of(missed)}"
                    return Severity.WARNING, message, f"write '{repaired}'" + f" for '{part}'" * ("\n" not in part)
        return None

    def _matters(self, path: str) -> bool:
        if self.name == "include":
            return not gobwas_match(self.directory.pattern("exclude"), path) and self.directory.holds_manifest(path)
        decodings = (read.decoding for read in self.directory.source.directory_files if read.path == path)
        return any(decoding.objects or decoding.error for decoding in decodings)

    def _needs_recursion(self) -> _Problem | None:
        if self.name == "exclude" or self.directory.recurses:
            return None
        parts = [part for part in _alternatives(self.pattern) if "/" in part or not self.matched]
        deeper = [path for path in self.directory.paths if "/" in path and is_manifest_name(path)]
        if missed := [
            path for path in deeper if any(gobwas_match(part, path) for part in parts) and self._matters(path)
        ]:
            return Severity.WARNING, f"Without recurse, Argo CD never comes to {some_of(missed)}", "add  recurse: true"
        return None

    def _matches_nothing(self) -> _Problem | None:
        if self.matched:
            return None
        fix = "write the path from the source's folder, and several patterns as {a,b}"
        if self.name == "include":
            return Severity.WARNING, "include matches no file, so this source renders nothing", fix
        return Severity.NOTE, "exclude matches no file", fix

    def _crosses_slash(self) -> _Problem | None:
        # A final /* is the usual way to name all that is below a folder.
        as_it_seems = re.sub(r"/\*(?=$|[,}])", "/**", self.pattern)
        extra = [path for path in self.matched if not doublestar_match(as_it_seems, path)]
        if not extra or "**" in self.pattern or (len(extra) == len(self.matched) and "/" not in self.pattern):
            return None
        other = "exclude the deeper files, as with '*/*/name.yaml'" if self.name == "include" else "name the files"
        return (
            Severity.NOTE,
            f"Here * matches slashes too, so {self.name} also matches {some_of(extra)}",
            f"if that is not meant, {other}",
        )


def _may_match(repaired: str, path: str) -> bool:
    """A repair is longer than the pattern, so it may pass the limit or crash the library. It is then no advice."""
    try:
        return gobwas_match(repaired, path)
    except (Unchecked, GlobCrash):
        return False


def _alternatives(pattern: str) -> list[str]:
    """The parts of `{a,b}`, or else the whole pattern."""
    inner = pattern[1:-1]
    is_flat_list = pattern.startswith("{") and pattern.endswith("}") and "{" not in inner
    return inner.split(",") if is_flat_list else [pattern]


def _repairs(part: str, folder: str, is_idle: bool) -> Iterator[tuple[str, str]]:
    """What a pattern may have been meant as. `is_idle` is set for one that matches nothing."""
    if "**/" in part:
        yield "**/ needs at least one folder", f"{{{part},{part.replace('**/', '')}}}"
    if part != (tight := re.sub(r"\s*([{,}])\s*", r"\1", part.strip())):
        yield "Spaces and line breaks count as part of the pattern", tight
    if not is_idle:
        return
    if "{" not in part and len(pieces := re.split(r"\s*[,;|]\s*|\s+", part.strip("[]() \n"))) > 1:
        yield "Only braces make a list of patterns", "{" + ",".join(piece.strip("'\"") for piece in pieces) + "}"
    for prefix in ("./", "/", f"{folder}/", f"/{folder}/"):
        if part.startswith(prefix):
            yield "The pattern is matched against the path below the source's folder", part.removeprefix(prefix)
    if not is_manifest_name(part):
        yield "The pattern is matched against files, never against a folder", f"{part.removeprefix('./').rstrip('/')}/*"
    yield "The pattern is matched against the whole path, not the name alone", f"*/{part}"
    if part.endswith((".yml", ".yaml")):
        yield "The extension differs", re.sub(r"\.ya?ml$", ".{yml,yaml}", part)
