"""What tells one Application, or one object, from every other."""

from __future__ import annotations

from typing import NamedTuple

CHART = "Chart"
"""The kind of a chart that is rendered, with one set of values, by no Application."""


class AppKey(NamedTuple):
    """An Application or an ApplicationSet. A name is not enough: repositories repeat it for each cluster."""

    environment: str | None
    namespace: str
    name: str
    declared_in: str
    """The shown path of the file in which it, or its template, is written."""
    parent: AppKey | None = None
    """The Application or ApplicationSet that made it."""
    occurrence: int = 0
    """Counts those that are alike in all the above."""
    kind: str = "Application"

    @property
    def is_chart(self) -> bool:
        return self.kind == CHART

    @property
    def instance(self) -> str | None:
        """Which Argo CD has it. A chart is alone in one, for each set of values."""
        return f"{CHART} {self.declared_in}" if self.is_chart else self.environment

    @property
    def title(self) -> str:
        return f"{self.name} ({self.environment})" if self.environment else self.name

    @property
    def order(self) -> tuple[str, str, str, str, int]:
        """For sorting, which None would not allow."""
        return self.name, self.environment or "", self.namespace, self.declared_in, self.occurrence


class ObjectKey(NamedTuple):
    group: str
    kind: str
    namespace: str
    """The destination's where the object names none. Empty for a built-in kind that has no namespace."""
    name: str
    """Empty for an object that has only `generateName`."""

    @property
    def title(self) -> str:
        return f"{self.kind}/{self.name}"
