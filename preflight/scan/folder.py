"""The output folder. results.json is replaced last and in one step, so a killed run leaves the last results whole."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from preflight.model.errors import PreflightError
from preflight.model.words import listed
from preflight.scan.changes import Changes, compare
from preflight.scan.journal import JOURNAL
from preflight.scan.records import Results
from preflight.scan.site.addresses import Addresses
from preflight.scan.site.build import DRAFT_NAME, fixed_names, write_site
from preflight.scan.stored import RESULTS, read_results, write_results
from preflight.scan.trend import TREND, Trend, extended, read_trend, run_of, write_trend


class Outcome(NamedTuple):
    results: Results
    changes: Changes


def update(folder: Path, produce: Callable[[Results], Results]) -> Outcome:
    """Store what `produce` makes of the last results."""
    _refuse_foreign_files(folder)
    with _held(folder):
        previous, trend = read_results(folder) or Results(), read_trend(folder)
        results = produce(previous)
        changes = compare(previous, results)
        run = run_of(results, changes, datetime.now(UTC))
        trend = _with_addresses(trend if results.shard else extended(trend, run, previous, results), previous, results)
        # It marks the folder as a scan's, should this run die before it has stored anything else.
        (folder / JOURNAL).touch()
        write_site(folder, results, trend, run)
        write_trend(folder, trend)
        write_results(folder, results)
        for leftover in (*(one for one in folder.iterdir() if DRAFT_NAME.fullmatch(one.name)), folder / JOURNAL):
            leftover.unlink()
    return Outcome(results, changes)


def _with_addresses(trend: Trend, previous: Results, results: Results) -> Trend:
    """An address that has been published is kept for good."""
    before = trend.refs_in_addresses
    refs = {source.id for source in previous.sources if source.id.ref} if before is None else set(before)
    return trend._replace(refs_in_addresses=sorted(refs | Addresses(results).refs_in_use, key=lambda key: key.order))


def _refuse_foreign_files(folder: Path) -> None:
    """A scan has a journal before it writes a page, and a trend and results after."""
    taken = [name for name in fixed_names() if os.path.lexists(folder / name)]
    if taken and not any(os.path.lexists(folder / name) for name in (JOURNAL, TREND, RESULTS)):
        raise PreflightError(
            f"{folder} holds no earlier scan, and this one would replace its {listed(taken)}: give another --out"
        )


@contextlib.contextmanager
def _held(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout as error:
        raise PreflightError(f"another scan is writing to {folder}") from error
    except OSError as error:
        raise PreflightError(f"{error.filename or folder}: {error.strerror}") from error
