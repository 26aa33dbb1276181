"""All that a walk learns from outside the checked tree. While the answers stay the same, so does its result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from preflight.model.errors import PreflightError

T = TypeVar("T")
Question = tuple[str, ...]
"""The name of a method of `Tools` or `Repositories`, and its arguments."""


class Answers:
    def __init__(self) -> None:
        self.given: dict[Question, str] = {}
        self.are_complete = True
        """False once the result depends on something that cannot be asked again, such as a time-out."""

    def note(self, question: Question, ask: Callable[[], T], describe: Callable[[T], str] = repr) -> T:
        try:
            answer = ask()
        except PreflightError as error:
            self.given[question] = repr(error)
            raise
        self.given[question] = describe(answer)
        return answer
