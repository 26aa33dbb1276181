"""`preflight bisect`."""

from __future__ import annotations

import argparse
import sys

from preflight.cli.console import TerminalProgress, wants_colour, write
from preflight.cli.flags import add_render_flags, options_from
from preflight.jobs.bisect.file import bisect_file
from preflight.report import bisection
from preflight.settings.options import STAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("file", metavar="FILE", help="a values file or a manifest, or - for standard input; with --history also a URL")
    flag("--format", choices=("text", "json"), default="text")
    command = "a shell command that judges each candidate file {}: exit 0 is good, 125 skips, and the rest is bad"
    flag("--run", metavar="COMMAND", help=command)
    flag(
        "--stage",
        choices=STAGES,
        help="with --app or in a chart: how far to go (default: sync); render starts no API server",
    )
    flag("--history", action="store_true", help="find the commit, or the published version, at which it began to fail")
    add_render_flags(parser, "judge each candidate by rendering this Application")


def run(arguments: argparse.Namespace) -> int:
    if arguments.history:
        from preflight.cli.history import run as run_history

        return run_history(arguments)
    with TerminalProgress() as progress:
        result = bisect_file(arguments.file, options_from(arguments, progress), arguments.run)
    if arguments.format == "json":
        from preflight.report.json import dumps

        write(dumps(bisection.fields(result)))
    else:
        write(bisection.render(result, colour=wants_colour(sys.stdout)))
    return int(result.verdict != "passes")
