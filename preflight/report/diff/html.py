"""The diff as one page that needs no other file."""

from __future__ import annotations

import base64
import hashlib
from importlib import resources
from itertools import islice

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from preflight.diff.entries import entries
from preflight.diff.results import DiffResult, Effect, ObjectDiff
from preflight.model.words import counted, shortened
from preflight.report.diff import rows, wording
from preflight.report.terminal import inert

_MOST_ROWS = 1000
_LINE_CHARACTERS = 2000


def render(result: DiffResult) -> str:
    files = resources.files(__package__)
    page, style, script = (files.joinpath(f"page.{end}").read_text(encoding="utf-8") for end in ("html", "css", "js"))
    jinja = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_displayable
    )
    jinja.filters["runs"] = _runs
    jinja.globals.update(wording=wording, rows=rows, counted=counted, effects_of=_effects_of, Effect=Effect)
    return jinja.from_string(page).render(
        result=result,
        entries=entries(result),
        environments=sorted({it.key.environment for it in result.applications if it.key.environment}),
        kinds=sorted({item.key.kind for it in result.applications for item in it.objects}),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _displayable(value: object) -> object:
    """Controls and marks that reorder text are spelled out, as in a terminal."""
    return "\n".join(map(inert, value.split("\n"))) if type(value) is str else value


def _runs(found: list[rows.Row]) -> list[tuple[str, str]]:
    """Rows with the same sign make one element, which keeps a page of many changes light."""
    runs: list[tuple[str, list[str]]] = []
    remaining = iter(found)
    for sign, text in islice(remaining, _MOST_ROWS):
        if not runs or runs[-1][0] != sign:
            runs.append((sign, []))
        runs[-1][1].append(f"{sign} {shortened(text, _LINE_CHARACTERS)}")
    if rest := sum(1 for _ in remaining):
        runs.append((" ", [f"  and {counted(rest, 'more line')}"]))
    return [({"+": "plus", "-": "minus", "@": "at"}.get(sign, "same"), "\n".join(lines)) for sign, lines in runs]


def _effects_of(item: ObjectDiff) -> list[Effect]:
    return sorted({change.outcome.effect for change in item.fields} or {item.outcome.effect})


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
