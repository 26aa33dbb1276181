"""Why Go cannot read a document."""

from __future__ import annotations

from preflight.documents.nodes import Node
from preflight.model.files import Location

LEFT_OUT = "..."
"""Stands where the real error quotes the file, which may hold secrets."""
_LONGEST_QUOTE = 12


class DecodeError(Exception):
    """The message is Go's own. `location` is the true place, which Go's line number often is not."""

    def __init__(self, message: str, place: Location | Node, *, missing_kind: bool = False) -> None:
        super().__init__(message)
        self._place = place
        self.missing_kind = missing_kind

    @property
    def location(self) -> Location:
        """Worked out late: Argo CD drops this error for nearly every values file, and finding lines takes time."""
        return self._place.location() if isinstance(self._place, Node) else self._place

    def within(self, prefix: str) -> DecodeError:
        return DecodeError(f"{prefix}: {self}", self._place, missing_kind=self.missing_kind)

    def detached(self) -> DecodeError:
        """A copy to keep as data. A traceback would hold each caller's locals, and so whole trees, in a cycle."""
        return DecodeError(str(self), self._place, missing_kind=self.missing_kind)


def brief(quoted: str) -> str:
    return quoted if len(quoted) <= _LONGEST_QUOTE else LEFT_OUT
