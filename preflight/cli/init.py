"""`preflight init`."""

from __future__ import annotations

import argparse
import os
import re

from preflight.cli.console import TerminalProgress, complain, write
from preflight.cli.flags import add_program_flags, comma_separated, options_from
from preflight.model.errors import PreflightError
from preflight.model.version import __version__
from preflight.model.words import counted, listed
from preflight.report.terminal import inert

_UNKNOWN_ACTION = f"OWNER/preflight@v{__version__}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("target", nargs="?", default=".", metavar="FOLDER", help="a folder of the repository (default: this one)")
    flag("--workflow", action="store_true", help="also add a GitHub workflow that checks pull requests")
    flag("--action", metavar="OWNER/REPO@REF", type=_action, help="the Action for it to use; implies --workflow")
    flag("--print", action="store_true", help="print the config, and write nothing")
    flag("--schema", action="store_true", help="print the JSON Schema of the config, and write nothing")
    flag = parser.add_argument_group("programs and the network").add_argument
    add_program_flags(flag)
    flag("--offline", action="store_true", help="fetch nothing; roots that need the network may be missed")
    flag("--allow-host", metavar="HOST", action="extend", type=comma_separated, help="follow URLs only to these hosts")
    flag("--verbose", action="store_true", help="show each command, fetch and cache hit on standard error")


def run(arguments: argparse.Namespace) -> int:
    from preflight.jobs.init.run import WORKFLOW, create, draft_config, is_taken, repository_of, workflow
    from preflight.settings.config import NAME, SCHEMA

    if arguments.schema:
        write(SCHEMA.read_text(encoding="utf-8"))
        return 0
    with TerminalProgress() as progress:
        options = options_from(arguments, progress)
        target = repository_of(arguments.target, options)
        draft = draft_config(target, options) if arguments.print or not is_taken(target, NAME) else None
    if draft and arguments.print:
        write(draft.text)
        return 0
    shown = {path: inert(os.path.relpath(target.files.root / path)) for path in (NAME, WORKFLOW)}
    wants_workflow = arguments.workflow or arguments.action
    adds_workflow = wants_workflow and not is_taken(target, WORKFLOW)
    kept = [shown[NAME]] * (not draft) + [shown[WORKFLOW]] * bool(wants_workflow and not adds_workflow)
    if not draft and not adds_workflow:
        raise PreflightError(f"{listed(kept)}: already there, and never overwritten; --print shows a new config")
    for path in kept:
        complain(f"{path} is already there, and stays as it is")
    if draft:
        create(target, NAME, draft.text)
        held = f" with {counted(len(draft.environments), 'environment')}: {listed(draft.environments)}"
        write(f"Wrote {shown[NAME]}{held if draft.environments else ''}.\n")
    if adds_workflow:
        create(target, WORKFLOW, workflow(arguments.action or _UNKNOWN_ACTION))
        rest = "" if arguments.action else " In its last line, replace OWNER with the owner of preflight's repository."
        write(f"Wrote {shown[WORKFLOW]}.{rest}\n")
    write("Read what was written, and then run `preflight check`.\n")
    return 0


def _action(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/[\w./-]+@[\w./-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"write it as in {_UNKNOWN_ACTION}")
    return text
