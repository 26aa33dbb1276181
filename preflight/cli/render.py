"""`preflight render`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from preflight.cli.console import TerminalProgress, complain, write
from preflight.cli.flags import add_render_flags, options_from
from preflight.model.errors import PreflightError
from preflight.report.terminal import inert

if TYPE_CHECKING:
    from preflight.snapshot.applications import RenderedApplication
    from preflight.snapshot.expansions import Expansion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("application", nargs="?", metavar="APPLICATION", help="an Application's name, or the file that holds it")
    flag("target", nargs="?", metavar="TARGET", help="the repository: a folder or a git URL[@REF] (default: this one)")
    flag("--all", action="store_true", help="every Application; then give no APPLICATION")
    flag("--out", metavar="DIR", type=Path, help="write one file for each Application into this folder")
    add_render_flags(parser, "look for the name below this Application")


def run(arguments: argparse.Namespace) -> int:
    from preflight.jobs.render import file_names, render_all, render_application, write_file
    from preflight.report import manifests

    if arguments.target if arguments.all else not arguments.application:
        raise PreflightError("name one Application, or give --all (see `preflight render --help`)")
    with TerminalProgress() as progress:
        options = options_from(arguments, progress)
        if arguments.all:
            found = render_all(arguments.application, options)
        else:
            found = render_application(arguments.application, arguments.target, options)
    for message in (*found.notices, *found.errors):
        complain(message)
    codes = [2 if found.errors else 0, *map(_verdict, found.sets)]
    names = file_names(rendered.key for rendered in found.applications)
    for rendered in found.applications:
        codes.append(_verdict(rendered))
        if codes[-1]:
            continue
        text = manifests.render(resource.body for resource in rendered.resources)
        if arguments.out:
            write_file(arguments.out, names[rendered.key], text)
        else:
            write(text.replace("---\n", f"---\n# Application: {inert(rendered.key.title)}\n", arguments.all))
    return max(codes)


def _verdict(result: RenderedApplication | Expansion) -> int:
    about = f'{result.key.kind} "{result.key.title}" on Argo CD {result.environment.release}'
    if failure := result.failure:
        complain(f"{about} fails at {failure.location.path}:{failure.location.line}: {failure.error}")
        return 1
    if result.gap:
        complain(f"{about} cannot be rendered: {result.gap.message}")
        return 2
    return 0
