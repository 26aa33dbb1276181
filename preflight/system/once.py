"""Work that several threads may ask for, and that is done one time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from preflight.model.errors import PreflightError

T = TypeVar("T")


class Once:
    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._outcomes: dict[Hashable, object] = {}

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The first call's result, or its failure: a dead server is waited for once."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._outcomes:
                try:
                    self._outcomes[key] = compute()
                except PreflightError as error:
                    self._outcomes[key] = error
        outcome = self._outcomes[key]
        if isinstance(outcome, PreflightError):
            raise outcome.with_traceback(None)
        return cast(T, outcome)
