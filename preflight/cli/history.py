"""`preflight bisect --history`."""

from __future__ import annotations

import argparse
import sys

from preflight.cli.console import TerminalProgress, wants_colour, write
from preflight.cli.flags import options_from
from preflight.jobs.bisect.history import bisect_history
from preflight.report import history, json


def run(arguments: argparse.Namespace) -> int:
    with TerminalProgress() as progress:
        result = bisect_history(arguments.file, options_from(arguments, progress), arguments.run)
    if arguments.format == "json":
        write(json.dumps(history.fields(result)))
    else:
        write(history.render(result, colour=wants_colour(sys.stdout)))
    return int(result.bisection.verdict != "passes")
