"""Results as they may be shown: without the values of Secrets, whether in a message, a quoted line or a patch."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from preflight.documents import secrets
from preflight.model.files import Edit, Location, SourceFile
from preflight.model.findings import Finding
from preflight.model.results import CheckResult

Text = TypeVar("Text", str, str | None)


class Masker:
    """Masks the Secrets that are written in `files`, and those `rendered` from them, wherever they turn up."""

    def __init__(self, files: Iterable[SourceFile], rendered: Collection[str] = ()) -> None:
        files = list(files)
        # A user name is often the name of a folder too, and a path with a hole in it helps nobody.
        in_paths = {word for file in files for word in re.split(r"[/.]", file.path)}
        self._rendered = frozenset(rendered) - in_paths
        self._values = self._rendered.union(*map(_values_in, files)) - in_paths
        self._files, self._in_paths = files, in_paths

    def text(self, text: Text) -> Text:
        return text and secrets.masked(text, self._values)

    def error(self, text: Text) -> Text:
        """What a tool says, which may quote any password in the files."""
        return text and secrets.masked(text, self._quotable)

    @cached_property
    def _quotable(self) -> frozenset[str]:
        return self._values.union(*map(_passwords_in, self._files)) - self._in_paths

    def file(self, file: SourceFile) -> SourceFile:
        return _masked_file(file, self._rendered)

    def location(self, location: Location) -> Location:
        shown = location._replace(file=self.file(location.file), label=self.text(location.label))
        is_same = shown.file is location.file or shown.text == location.text
        return shown if is_same else shown._replace(column=0, width=0)

    def patch(self, edits: Collection[Edit], folder: Path | None = None) -> str | None:
        """With as much context as shows no value. None if even the one line that `git apply` needs would."""
        return next(filter(None, (self._patch(edits, folder, context) for context in (3, 2, 1))), None)

    def touches_value(self, edits: Collection[Edit]) -> bool:
        return self._patch(edits, None, 0) is None

    def _patch(self, edits: Collection[Edit], folder: Path | None, context: int) -> str | None:
        from preflight.fix.diff import unified_diff
        from preflight.fix.plan import edited_files

        hidden: set[str] = set()
        for file in (file for pair in edited_files(edits) for file in pair):
            lines = zip(file.text.split("\n"), self.file(file).text.split("\n"), strict=True)
            hidden.update(line for line, shown in lines if line != shown)
        patch = unified_diff(edits, folder, context)
        return patch if hidden.isdisjoint(line[1:].removeprefix("\ufeff") for line in patch.split("\n")) else None


def masker_for(*findings: Finding, also: Iterable[SourceFile] = ()) -> Masker:
    files = {place.file for finding in findings for place in (finding.location, *finding.related)}.union(also)
    rendered = frozenset[str]().union(*{one.secret_values for finding in findings for one in finding.members})
    return Masker(files | {edit.file for finding in findings for edit in finding.edits}, rendered)


def masked(result: CheckResult) -> CheckResult:
    """Edits stay as they are, so show them through `Masker.patch`."""
    # A file's error is listed even if its finding is accepted.
    failing = {file.path for file in result.files if file.helm.error or file.argocd.error}
    everywhere = masker_for(*result.findings, also=(file for file in result.examined if file.path in failing))
    return result._replace(
        findings=tuple(map(_finding, result.findings)),
        fixed=tuple(map(_finding, result.fixed)),
        files=tuple(
            file._replace(
                helm=file.helm._replace(error=everywhere.error(file.helm.error)),
                argocd=file.argocd._replace(error=everywhere.error(file.argocd.error)),
            )
            for file in result.files
        ),
        applications=tuple(it._replace(reason=everywhere.error(it.reason)) for it in result.applications),
    )


def _finding(finding: Finding) -> Finding:
    masker = masker_for(finding)
    place = cache(masker.location)
    return finding._replace(
        location=place(finding.location),
        related=tuple(map(place, finding.related)),
        introduced_at=finding.introduced_at and place(finding.introduced_at),
        message=masker.text(finding.message),
        tool_error=masker.error(finding.tool_error),
        fix=masker.text(finding.fix),
        notes=tuple(map(masker.error, finding.notes)),
    )


@lru_cache(maxsize=32)
def _values_in(file: SourceFile) -> frozenset[str]:
    return secrets.values_in_text(file.text)


@lru_cache(maxsize=32)
def _passwords_in(file: SourceFile) -> frozenset[str]:
    return secrets.passwords_in(file.text)


@lru_cache(maxsize=32)
def _masked_file(file: SourceFile, values: frozenset[str]) -> SourceFile:
    text = secrets.masked_file(file.text, values)
    return file if text == file.text else file.with_text(text)
