"""`preflight render`."""

from __future__ import annotations

import argparse

from preflight.cli.console import TerminalProgress, complain, write
from preflight.cli.flags import add_render_flags, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("application", metavar="APPLICATION", help="an Application's name, or the file that holds it")
    flag("target", nargs="?", metavar="TARGET", help="the repository: a folder or a git URL[@REF] (default: this one)")
    add_render_flags(parser, "look for the name below this Application")


def run(arguments: argparse.Namespace) -> int:
    from preflight.jobs.render import render_application
    from preflight.report import manifests

    with TerminalProgress() as progress:
        found, notices = render_application(arguments.application, arguments.target, options_from(arguments, progress))
    for notice in notices:
        complain(notice)
    code = 0
    for rendered in found:
        about = f'Application "{rendered.key.title}" on Argo CD {rendered.environment.release}'
        if failure := rendered.failure:
            complain(f"{about} fails at {failure.location.path}:{failure.location.line}: {failure.error}")
            code = max(code, 1)
        elif rendered.gap:
            complain(f"{about} cannot be rendered: {rendered.gap.message}")
            code = 2
        else:
            write(manifests.render(rendered.objects))
    return code
