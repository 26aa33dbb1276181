"""A repository with one fault, and the edit that its finding asks for."""

import re
from typing import NamedTuple

from tests.builders import application, chart, config_map, indented

_EDIT = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)


class Proof(NamedTuple):
    rule: str
    files: dict[str, str]
    """`«old→new»` marks the edit. A file that is empty before or after it does not exist then."""
    says: str = ""
    """The words of the finding's fix that the edit follows. Without them, the fix must hold the edit's new text."""
    then: dict[str, object] = {}  # noqa: RUF012
    """All that the edit changes in the output: `Kind/name` is `ADDED` or `GONE`, or `Kind/name a.b` has a value."""
    flags: tuple[str, ...] = ()
    base: dict[str, str] | None = None
    """For a rule on a change, the files that differ in the commit before it."""

    @property
    def before(self):
        return self._side(1)

    @property
    def after(self):
        return self._side(2)

    @property
    def advice(self):
        return self.says or next(edit[2] for text in self.files.values() for edit in _EDIT.finditer(text))

    def _side(self, number):
        return {path: _EDIT.sub(lambda edit: edit[number], text) or None for path, text in self.files.items()}


ADDED, GONE = "(added)", "(gone)"
PROBE = "ConfigMap/probe"
VALUES = "ConfigMap/chart data.values"
"""What the chart of `helm` prints by default."""


def source(text, files=None, **more):
    """An Application with this source, beside a folder `m` with one ConfigMap."""
    return {"app.yaml": application(text, to="default", **more), "m/probe.yaml": config_map()} | (files or {})


def helm(options="", values="{}", data=None, files=None, more="", **application_fields):
    """A chart and its Application. With `data`, the chart prints a ConfigMap `probe` that holds it."""
    template = {"template": config_map(data=data)} if data else {}
    text = "path: chart" + f"\nhelm:\n{indented(options, 2)}" * bool(options)
    own = chart(values=f"{values}\n", more=more, files=files, **template)
    return own | {"app.yaml": application(text, to="default", **application_fields)}


def renamed(old, new, text):
    return {old: f"«{text}→»", new: f"«→{text}»"}
