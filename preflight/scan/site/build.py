"""Writes the pages whose content has changed."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.model.words import counted, listed, numbered_lines
from preflight.report.terminal import inert
from preflight.scan.records import Chart, Results, by_path
from preflight.scan.site.plot import plot
from preflight.scan.site.upstream import upstream_report
from preflight.scan.trend import Run, totals_of
from preflight.system.cache import key
from preflight.system.writing import write_atomically

if TYPE_CHECKING:
    from jinja2 import Environment

INDEX = "index.html"
_PAGES = "chart"
DRAFT_NAME = re.compile(r"\.[0-9a-f]+\.partial")
_PAGE_NAME = re.compile(rf"[a-z0-9-]*-[0-9a-f]{{12}}\.html|{DRAFT_NAME.pattern}")
_ASSETS = Path(__file__).with_name("assets")
_RUNS_WITH_CHANGES = 3


def write_site(folder: Path, results: Results, runs: Sequence[Run], *, shown: Results, is_new_run: bool) -> None:
    """`shown` is what the pages that are in the folder were made from."""
    (folder / _PAGES).mkdir(exist_ok=True)
    present = {file.name for file in (folder / _PAGES).iterdir() if _PAGE_NAME.fullmatch(file.name)}
    pages, before = _pages(results), _pages(shown) if shown.checker == results.checker else {}
    for asset in _ASSETS.iterdir():
        write_atomically(folder / asset.name, asset.read_bytes())
    for name, versions in pages.items():
        if name not in present or before.get(name) != versions:
            _render(folder / _PAGES / name, "chart.html", root="../", versions=versions)
    if is_new_run or results != shown or not (folder / INDEX).exists():
        eventful = [run for run in reversed(runs) if run.broken or run.fixed][:_RUNS_WITH_CHANGES]
        facts = {"results": results, "totals": totals_of(results), "pages": pages, "runs": runs, "eventful": eventful}
        _render(folder / INDEX, INDEX, root="", plot=plot(runs, results.argocd), **facts)
    for name in present.difference(pages):
        (folder / _PAGES / name).unlink()


def fixed_names() -> list[str]:
    """The files that every site has."""
    return [INDEX, *sorted(asset.name for asset in _ASSETS.iterdir())]


def page_name(chart: Chart | Mapping[str, Any]) -> str:
    """It stays the same from version to version, so links to it last."""
    row = chart._asdict() if isinstance(chart, Chart) else chart
    readable = re.sub("[^a-z0-9]+", "-", row["name"].lower()).strip("-")[:60]
    return f"{readable}-{key(row['source'], row['ref'] or '', row['path'])[:12]}.html"


def _pages(results: Results) -> dict[str, list[Chart]]:
    groups = (versions for source in results.sources for versions in by_path(source.charts).values())
    return {page_name(versions[0]): versions for versions in groups}


def _render(file: Path, template: str, **facts: Any) -> None:
    write_atomically(file, _templates().get_template(template).render(facts).encode(), durable=False)


@cache
def _templates() -> Environment:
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
    for function in (counted, listed, numbered_lines, page_name, upstream_report, _short_source):
        environment.filters[function.__name__.lstrip("_")] = function
    return environment


def _displayed(value: object) -> object:
    """Escaping keeps markup out. This shows the characters that would hide or reorder text."""
    return "\n".join(map(inert, value.split("\n"))) if type(value) is str else value


def _short_source(url: str) -> str:
    if url.startswith("file://"):
        return "/".join(url.rstrip("/").split("/")[-2:])
    return re.sub(r"^https?://(github\.com/)?|\.git$", "", url)
