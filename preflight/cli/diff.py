"""`preflight diff`."""

from __future__ import annotations

import argparse
import sys

from preflight.cli.console import TerminalProgress, complain, wants_colour, write
from preflight.cli.flags import add_render_flags, options_from
from preflight.report.diff.formats import FORMATS, render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("target", nargs="?", default=".", metavar="TARGET", help="a folder of a git checkout (default: .)")
    flag("--since", metavar="REF", required=True, help="compare the work tree with its merge base with REF")
    flag("--format", choices=FORMATS, default="text")
    flag("--exit-code", action="store_true", help="exit with 1 if anything changes or cannot be compared")
    add_render_flags(parser, "start from this Application only, and follow what it creates")


def run(arguments: argparse.Namespace) -> int:
    from preflight.jobs.diff import diff, exit_code

    with TerminalProgress() as progress:
        result = diff(arguments.target, options_from(arguments, progress))
    write(render(result, arguments.format, colour=wants_colour(sys.stdout)))
    for error in result.errors:
        complain(error)
    return exit_code(result, on_change=arguments.exit_code)
