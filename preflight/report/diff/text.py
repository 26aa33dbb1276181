"""The diff for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import wrap

from preflight.diff.entries import Block, Entry, entries
from preflight.diff.results import DiffResult, Effect
from preflight.model.words import counted, shortened
from preflight.report.diff import wording
from preflight.report.diff.rows import block_rows
from preflight.report.excerpts import Style
from preflight.report.terminal import inert

_SIGNS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_ROWS = 200
_MOST_NEW_ROWS = 30
_MOST_CAUSES = 8
_LINE_CHARACTERS = 1000
_WIDTH = 116


def render(result: DiffResult, *, colour: bool = False) -> str:
    style, found = Style(colour), entries(result)
    parts = [list(_summary(result, found, style)), list(_unchecked(result, style))]
    parts += [list(_entry(entry, style)) for entry in found]
    parts.append([f"{style('notice:', 'cyan', 'bold')} {inert(notice)}" for notice in result.notices])
    parts.append(list(filter(None, [wording.folds(result)])))
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _summary(result: DiffResult, found: list[Entry], style: Style) -> Iterator[str]:
    yield f"{style(f'{wording.headline(result)}.', None, 'bold')} {wording.totals(result)}"
    if effects := wording.effects(found):
        yield ", ".join(f"{_label(effect, style)}: {number}" for effect, number in effects)


def _unchecked(result: DiffResult, style: Style) -> Iterator[str]:
    for reason, names in wording.unchecked(result).items():
        yield f"{style('unchecked:', 'yellow', 'bold')} {inert(', '.join(names))}"
        yield f"  {inert(shortened(reason, _LINE_CHARACTERS))}"


def _entry(entry: Entry, style: Style) -> Iterator[str]:
    yield f"{_label(entry.effect, style)}: {style(inert(wording.title(entry)), None, 'bold')}"
    causes = entry.causes
    for cause in causes[:_MOST_CAUSES]:
        yield f"  {style('-->', 'blue')} {inert(f'{wording.place(cause)}   {cause.text}')}".rstrip()
    if len(causes) > _MOST_CAUSES:
        yield f"      and {counted(len(causes) - _MOST_CAUSES, 'more line')}"
    what = wording.noun(entry.applications)
    for environment, names in wording.by_environment(entry.applications).items():
        lead = counted(len(names), what) if len(names) > 1 else what.capitalize()
        text = f"{lead}{f' in {environment}' * bool(environment)}: {', '.join(names)}"
        yield from (inert(f"  {line}") for line in wrap(text, _WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    for block in entry.blocks:
        if len(entry.blocks) > 1:
            yield f"\n  {_label(block.effect, style)}: {inert(wording.subject(block))}"
        yield from _block(block, style)


def _block(block: Block, style: Style) -> Iterator[str]:
    yield from (f"  {inert(sentence)}" for sentence in wording.outcomes(block))
    rows, most = list(block_rows(block)), _MOST_ROWS if block.fields else _MOST_NEW_ROWS
    for sign, text in rows[:most]:
        yield f"    {style(inert(f'{sign} {shortened(text, _LINE_CHARACTERS)}'), _SIGNS.get(sign))}"
    if len(rows) > most:
        yield f"      and {counted(len(rows) - most, 'more line')}, which --format html shows"


def _label(effect: Effect, style: Style) -> str:
    colour = "red" if effect <= Effect.STOPPED else "yellow" if effect < Effect.UPDATED else "cyan"
    return style(effect.label, "green" if effect is Effect.CREATED else colour, "bold")
