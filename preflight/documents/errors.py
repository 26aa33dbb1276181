"""Why Go cannot read a document."""

from __future__ import annotations

from preflight.model.files import Location

LEFT_OUT = "..."
"""Stands where the real error quotes the file, which may hold secrets."""
_LONGEST_QUOTE = 12


class DecodeError(Exception):
    """The message is Go's own. `location` is the true place, which Go's line number often is not."""

    def __init__(self, message: str, location: Location, *, missing_kind: bool = False) -> None:
        super().__init__(message)
        self.location = location
        self.missing_kind = missing_kind

    def within(self, prefix: str) -> DecodeError:
        return DecodeError(f"{prefix}: {self}", self.location, missing_kind=self.missing_kind)


def brief(quoted: str) -> str:
    return quoted if len(quoted) <= _LONGEST_QUOTE else LEFT_OUT
