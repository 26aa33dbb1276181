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
from preflight.scan.site.build import DRAFT_NAME, fixed_names, write_site
from preflight.scan.stored import RESULTS, read_results, write_results
from preflight.scan.trend import TREND, extended, read_trend, write_trend


class Outcome(NamedTuple):
    results: Results
    changes: Changes


def update(folder: Path, produce: Callable[[Results], Results]) -> Outcome:
    """Store what `produce` makes of the last results."""
    _refuse_foreign_files(folder)
    with _held(folder):
        previous, trend = read_results(folder) or Results(), read_trend(folder)
        was_killed = (folder / JOURNAL).exists()
        results = produce(previous)
        changes = compare(previous, results)
        # Until the results are in place, the pages may be those of either run.
        (folder / JOURNAL).touch()
        runs = trend if results.shard else extended(trend, results, changes, datetime.now(UTC))
        shown = Results() if was_killed else previous
        write_site(folder, results, runs, shown=shown, is_new_run=runs is not trend)
        write_trend(folder, runs)
        write_results(folder, results)
        for leftover in (*(one for one in folder.iterdir() if DRAFT_NAME.fullmatch(one.name)), folder / JOURNAL):
            leftover.unlink()
    return Outcome(results, changes)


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
