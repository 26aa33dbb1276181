"""How long jobs tell the user where they are, without knowing about terminals."""

from __future__ import annotations


class Progress:
    """Says nothing. The CLI's subclass draws on stderr. Methods may be called from any thread."""

    def announce(self, message: str) -> None:
        """One line that stays on the screen, such as a fetch."""

    def update(self, task: str, done: int, total: int | None) -> None:
        """Move the bar called `task`. It goes away when `done` reaches `total`."""


SILENT = Progress()
