"""An `include` or `exclude` that does not match what it seems to."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator

from preflight.analysis.diagnosis import some_of
from preflight.analysis.directory_source import DirectorySource, directory_sources
from preflight.analysis.helm_source import is_written_once
from preflight.analysis.subject import Subject
from preflight.argocd.controller.spec import field
from preflight.argocd.globs.dialects import doublestar_match, gobwas_match, is_valid_gobwas
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from preflight.argocd.repo_server.manifests import is_manifest_name
from preflight.fix.exclude import any_of, literal
from preflight.model.errors import Unchecked
from preflight.model.findings import Finding, Severity

_Problem = tuple[Severity, str, str]
_FROM_THE_FOLDER = "write the path from the source's folder, and several patterns as {a,b}"
_MOST_NAMED = 8


def check(rendered: Subject) -> Iterator[Finding]:
    for directory in directory_sources(rendered):
        for name in filter(directory.pattern, ("include", "exclude")):
            problem = None
            # Such a pattern is reported when it is rendered, if Argo CD tries it on any file.
            with contextlib.suppress(Unchecked, GlobCrash):
                problem = _Glob(directory, name, is_written_once(rendered.application)).problem()
            if problem:
                severity, message, fix = problem
                at = field(directory.source.spec, "directory", name).location()
                yield Finding(severity, at, message, fix=fix, subject=name)


class _Glob:
    def __init__(self, directory: DirectorySource, name: str, is_written_once: bool) -> None:
        self.is_written_once = is_written_once
        self.directory, self.name, self.pattern = directory, name, directory.pattern(name)
        self.paths = [path for path in directory.reachable if is_manifest_name(path)]
        self.matched = {path: None for path in self.paths if gobwas_match(self.pattern, path)}

    def problem(self) -> _Problem | None:
        if not is_valid_gobwas(self.pattern):
            return Severity.WARNING, f"This is no valid glob, so {self.name} matches no file", "check its brackets"
        return (
            self._misses()
            or self._needs_recursion()
            or self._deploys_namesakes()
            or self._matches_nothing()
            or self._stays_at_the_top()
            or self._crosses_slash()
        )

    def _misses(self) -> _Problem | None:
        unmatched = [path for path in self.paths if path not in self.matched]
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

    def _deploys_namesakes(self) -> _Problem | None:
        """However the pattern went wrong, the names in it show which files were meant."""
        if self.name == "include":
            return None
        idle = [part for part in _alternatives(self.pattern) if not any(_may_match(part, p) for p in self.matched)]
        names = [name for part in idle for name in _file_names(part)]
        named = (path for path in self.paths if any(_may_match(one, posixpath.basename(path).lower()) for one in names))
        if not (missed := [path for path in named if path not in self.matched and self._matters(path)]):
            return None
        kept = [part for part in _alternatives(self.pattern) if part not in idle]
        return (
            # A pattern that serves many folders need not match in each.
            Severity.WARNING if self.is_written_once else Severity.NOTE,
            f"{some_of(idle)} matches no file, so Argo CD still deploys {some_of(missed)}",
            f"write '{any_of([*kept, *map(literal, missed)])}'" if len(missed) <= _MOST_NAMED else _FROM_THE_FOLDER,
        )

    def _stays_at_the_top(self) -> _Problem | None:
        parts = _alternatives(self.pattern)
        names = [part for part in parts if "/" not in part and not part.startswith("*")]
        deeper = (path for path in self.paths if "/" in path and path not in self.matched)
        alike = {
            path: name for path in deeper for name in names if _may_match(f"*/{name}", path) and self._matters(path)
        }
        if not alike:
            return None
        effect = "leaves out" if self.name == "include" else "does not exclude"
        wider = any_of([*parts, *(f"*/{name}" for name in dict.fromkeys(alike.values()))])
        message = (
            f"The pattern is matched against the whole path, not the name alone, so this {effect} {some_of(alike)}"
        )
        return Severity.NOTE, message, f"if those are meant too, write '{wider}'"

    def _matches_nothing(self) -> _Problem | None:
        if self.matched:
            return None
        if self.name == "include":
            return Severity.WARNING, "include matches no file, so this source renders nothing", _FROM_THE_FOLDER
        return Severity.NOTE, "exclude matches no file", _FROM_THE_FOLDER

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


def _file_names(part: str) -> Iterator[str]:
    """Patterns for the names of files that a faulty pattern mentions, with a regular expression's marks undone."""
    for word in re.split(r"""[\s,;|{}()\[\]'"]+""", part.lower().replace("\\.", ".").replace(".*", "*")):
        stem, extension = posixpath.splitext(word.strip("^$!").rpartition("/")[2])
        if stem.strip("*") and is_manifest_name(f"a{extension}"):
            yield from (stem + one for one in ((".yaml", ".yml") if extension.startswith(".y") else (extension,)))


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
