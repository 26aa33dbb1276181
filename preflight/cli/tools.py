"""`preflight tools`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from preflight.cli.console import TerminalProgress, complain, write
from preflight.cli.flags import add_render_flags, options_from
from preflight.report.terminal import inert

if TYPE_CHECKING:
    from preflight.jobs.tools import Provision


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("target", nargs="?", metavar="TARGET", help="the repository whose config counts (default: this one)")
    flag("--install", action="store_true", help="fetch them now")
    add_render_flags(parser, argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    from preflight.jobs.tools import provide

    with TerminalProgress() as progress:
        provisions, notices = provide(arguments.target, options_from(arguments, progress), install=arguments.install)
    for notice in notices:
        complain(notice)
    write("".join(f"{inert(line)}\n" for provision in provisions for line in _lines(provision)))
    missing = dict.fromkeys(need.tool.name for need, plan in provisions if not plan.at_hand)
    if arguments.install and missing:
        complain(f"not installed: {', '.join(missing)}")
        return 2
    return 0


def _lines(provision: Provision) -> Iterator[str]:
    need, (program, build, obstacle) = provision
    if build:
        version, source = build.version, f"would be fetched ({build.megabytes} MB)"
    else:
        version, source = (program.version, program.path) if program else ("missing", obstacle)
    yield f"{need.tool.name:<16}{version:<9}{source}"
    is_other = (build or program) and not need.fits(version)
    doubt = "; ".join(filter(None, [", so verdicts may differ", obstacle])) if is_other else ""
    yield f"{'':<25}{need.reason}{doubt}"
