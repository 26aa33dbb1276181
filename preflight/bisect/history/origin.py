"""When a file began to fail: what the searches through commits and through published versions have in common."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from preflight.bisect.oracle import Judge, Oracle
from preflight.bisect.outline import Outline
from preflight.bisect.reducer import Reducer
from preflight.documents import secrets
from preflight.fetch.git import changes
from preflight.model.files import SourceFile

TASK = "Going back"


class Answer(StrEnum):
    FOUND = "found"
    ALWAYS = "always"
    """It has failed since it first existed."""
    UNCOMMITTED = "uncommitted"
    SHALLOW = "shallow"
    """It fails as far back as the clone goes."""
    PASSES = "passes"


class Judges(NamedTuple):
    quick: Judge
    """Says whether a file fails, and need not say how."""
    exact: Judge


class AddedLine(NamedTuple):
    line: int
    text: str
    is_cause: bool


class Origin(NamedTuple):
    """The fields are those of `history` in the JSON."""

    answer: Answer
    commit: str | None = None
    parent: str | None = None
    subject: str | None = None
    author: str | None = None
    date: str | None = None
    path: str | None = None
    """Of the file at `commit`."""
    chart_version: str | None = None
    """What Chart.yaml says at `commit`."""
    first_bad_version: str | None = None
    last_good_version: str | None = None
    added_lines: tuple[AddedLine, ...] = ()
    oldest_seen: str | None = None
    """The commit at which a shallow clone ends."""
    skipped: tuple[str, ...] = ()
    """Commits or versions just before the answer that could not be judged. Any of them may be the real one."""
    changed: tuple[str, ...] = ()
    """For a render or a sync, the files that it reads and `commit` changed."""


def added_lines(before: SourceFile | None, after: SourceFile, judge: Judge) -> tuple[AddedLine, ...]:
    """The lines of a failing file that a passing one lacks."""
    added = sorted(changes.added_lines(before or after.with_text(""), after))
    cause = Reducer(Outline(after), Oracle(after, judge)).reduce().lines
    shown = after.with_text(secrets.masked_file(after.text))
    return tuple(AddedLine(line, shown.line_text(line), line in cause) for line in added)
