"""Writes the pages whose content has changed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from preflight.scan.records import Results, by_path
from preflight.scan.site.addresses import PAGE_NAME, Addresses
from preflight.scan.site.plot import plot
from preflight.scan.site.templating import rendered
from preflight.scan.site.wording import Places
from preflight.scan.trend import Run, Trend, behaviour_totals
from preflight.system.cache import key
from preflight.system.writing import write_atomically

INDEX = "index.html"
DRAFT_NAME = re.compile(r"\.[0-9a-f]+\.partial")
_PAGES = "chart"
_ASSETS = Path(__file__).with_name("assets")


def write_site(folder: Path, results: Results, trend: Trend, run: Run) -> None:
    """`run` is this one, which has no point in `trend` if it said nothing new."""
    addresses = Addresses(results)
    for asset in _ASSETS.iterdir():
        write_atomically(folder / asset.name, asset.read_bytes())
    (folder / _PAGES).mkdir(exist_ok=True)
    unused = {file.name for file in (folder / _PAGES).iterdir() if _is_ours(file.name)}
    for name, template, facts in _pages(results, trend, run, addresses):
        _write(folder / _PAGES / name, template, [results.checker, facts], root="../", **facts)
        unused.discard(name)
    earlier = trend.before(run)
    _write(
        folder / INDEX,
        INDEX,
        [results, trend.runs, len(earlier), run.time.date(), run.changes],
        root="",
        results=results,
        run=run,
        behaviour=behaviour_totals(results),
        earlier=earlier,
        plot=plot(trend.runs, results.argocd),
        addresses=addresses,
        places=Places(results),
    )
    for name in unused:
        (folder / _PAGES / name).unlink()


def fixed_names() -> list[str]:
    """The files that every site has."""
    return [INDEX, *sorted(asset.name for asset in _ASSETS.iterdir())]


def _write(file: Path, template: str, made_from: object, **facts: Any) -> None:
    """A page carries a stamp of what it was made from, so it is up to date if it has the same."""
    stamp = key(template, json.dumps(made_from, default=str))
    if not file.is_file() or stamp.encode() not in file.read_bytes():
        write_atomically(file, rendered(template, stamp=stamp, **facts), durable=False)


def _is_ours(name: str) -> bool:
    return bool(PAGE_NAME.fullmatch(name) or DRAFT_NAME.fullmatch(name))


def _pages(results: Results, trend: Trend, run: Run, addresses: Addresses) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each page's name, its template, and all that it is made from."""
    own = {source.id for source in results.own_sources}
    for source in results.sources:
        for versions in by_path(source.charts).values():
            chart = versions[0]
            today = run.time.date() if source.id in own else None
            scanned = trend.last_checked.get((chart.source, chart.path)) if chart.stale else today
            facts = {"versions": versions, "scanned": scanned, "other_refs": addresses.at_other_refs(chart)}
            yield addresses.of(chart), "chart.html", facts
    for old, new in addresses.moved(trend.refs_in_addresses or ()).items():
        yield old, "moved.html", {"target": new}
