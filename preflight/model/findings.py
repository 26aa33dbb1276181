"""What a rule reports."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from preflight.model.files import Edit, Location
from preflight.model.keys import AppKey


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """0 for the worst, so that sorting by it puts the worst first."""
        return list(Severity).index(self)


class Finding(NamedTuple):
    severity: Severity
    location: Location
    message: str
    other_lines: tuple[int, ...] = ()
    """Further lines of the same file that are part of the cause."""
    related: tuple[Location, ...] = ()
    app: AppKey | None = None
    tool_error: str | None = None
    """What Helm or Argo CD says, without the file content that it quotes."""
    tool: str = ""
    """Who says `tool_error`, such as "Argo CD 3.4.3"."""
    fix: str | None = None
    edits: tuple[Edit, ...] = ()
    """What `--fix` writes. Only edits that were checked to be safe belong here."""
    notes: tuple[str, ...] = ()
    subject: str = ""
    """What the finding is about, such as a key path. With the rule and the file it makes the fingerprint, so it
    holds no line number and no path, and stays the same for as long as the fault does."""
    introduced_at: Location | None = None
    """Under `--since`, the added line in another file that brought this finding about."""
    known_at: str = ""
    """The path for the fingerprint, where an earlier release put this finding in another file."""
    stops_sync: bool = False
    """Whether the sync of its Application fails or never ends, unless the cluster holds what git lacks."""
    rule: str = ""
    """Filled in from the name of the rule's module."""
    fingerprint: str = ""
    """Filled in by triage."""
    other_fingerprint: str = ""
    """The one that it has while its Application's name is unique if it now is not, and the reverse."""
    ownerless_fingerprint: str = ""
    """The one that it had before preflight knew the root that leads to its Application."""
    secret_values: frozenset[str] = frozenset()
    """What a report must not show: the values of the Secrets that are rendered from the files concerned."""
    merged: tuple[Finding, ...] = ()
    """Where one cause reaches several Applications, the finding of each."""

    @property
    def members(self) -> tuple[Finding, ...]:
        return self.merged or (self,)

    @property
    def apps(self) -> tuple[AppKey, ...]:
        """All that the cause reaches."""
        return tuple(dict.fromkeys(one.app for one in self.members if one.app))

    @property
    def application(self) -> str | None:
        return self.app.name if self.app and self.app.kind != "ApplicationSet" else None

    @property
    def environment(self) -> str | None:
        return self.app.environment if self.app else None

    @property
    def fault(self) -> tuple[str, str]:
        """What is wrong, wherever it is."""
        return self.rule, self.subject or " ".join(self.location.text.split())

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def lines(self) -> list[int]:
        return sorted({self.line, *self.other_lines})


def owner(finding: Finding) -> AppKey | None:
    """An error is new for each Application that it reaches. A lesser finding is known once, whichever has it."""
    return finding.app if finding.severity is Severity.ERROR else None
