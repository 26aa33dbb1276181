"""Fills in the templates, in which charts' text stays text."""

from __future__ import annotations

import base64
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.model.words import counted, listed, numbered_lines
from preflight.report.terminal import legible
from preflight.scan.site.wording import marked_pieces, outcome, question, upstream_report

if TYPE_CHECKING:
    from jinja2 import Environment


def rendered(template: str, **facts: Any) -> bytes:
    return _environment().get_template(template).render(facts).encode()


@cache
def _environment() -> Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_displayed,
    )
    for function in (counted, listed, numbered_lines, marked_pieces, outcome, question, upstream_report, _data_url):
        environment.filters[function.__name__.lstrip("_")] = function
    return environment


def _displayed(value: object) -> object:
    """Escaping keeps markup out. This shows the characters that would hide or reorder text."""
    return "\n".join(map(legible, value.split("\n"))) if type(value) is str else value


def _data_url(text: str) -> str:
    """The very bytes, which HTML cannot hold as text: it drops the CR of a line's end, for one."""
    return "data:application/octet-stream;base64," + base64.b64encode(text.encode(errors="surrogateescape")).decode()
