"""`preflight check`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from preflight.cli.console import TerminalProgress, complain, wants_colour, write
from preflight.cli.flags import add_render_flags, options_from
from preflight.jobs.check.run import check, edits_of, exit_code
from preflight.model.files import Edit
from preflight.model.results import CheckResult
from preflight.report.formats import FORMATS, render
from preflight.settings.options import STAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    targets = "a file, - for standard input, a folder, a .tgz, a git URL[@REF] or a published chart (default: .)"
    flag("targets", nargs="*", metavar="TARGET", help=targets)
    flag("--format", choices=FORMATS, default="text", help="the form of the report (default: text)")
    flag("--stage", choices=STAGES, help="how far to go (default: sync); render starts no API server")
    flag("--notes", action="store_true", help="show notes too")
    flag("--full", action="store_true", help="show every finding whole, and all that is unchecked, however many")
    flag(
        "--fail-on",
        choices=("error", "warning", "never"),
        default="error",
        help="the mildest finding that fails the check (default: error)",
    )
    flag("--strict", action="store_true", help="fail if anything is unchecked")
    editing = parser.add_mutually_exclusive_group().add_argument
    editing("--fix", action="store_true", help="make the edits that are proven safe, in local files")
    editing("--diff", action="store_true", help="print those edits as a patch, and write nothing")
    comparing = parser.add_mutually_exclusive_group().add_argument
    comparing("--since", metavar="REF", help="report only what is new since the merge base with REF")
    comparing("--upgrade-to", metavar="VERSION", help="report only what changes between --argocd and VERSION")
    flag("--baseline", metavar="FILE", help="leave out the findings that this file accepts")
    flag("--write-baseline", metavar="FILE", help="accept the present findings, in this file")
    flag("--argo-workflows", metavar="VERSION", help="the Argo Workflows version, if the repository does not say")
    add_render_flags(parser, "start from this Application only, and follow what it creates")


def run(arguments: argparse.Namespace) -> int:
    with TerminalProgress() as progress:
        options = options_from(arguments, progress)._replace(fix_notes=arguments.notes)
        result = check(arguments.targets or ["."], options)
    is_patch = arguments.diff and arguments.format == "text"
    if is_patch:
        _write_patch(result, arguments.notes)
    has_news = result.examined or result.applications or result.notices or not result.errors
    if has_news or arguments.format != "text":
        stream = sys.stderr if is_patch else sys.stdout
        colour = wants_colour(stream)
        write(render(result, arguments.format, notes=arguments.notes, colour=colour, full=arguments.full), stream)
    for error in result.errors:
        complain(error)
    return exit_code(result, arguments.fail_on, arguments.strict)


def _write_patch(result: CheckResult, notes: bool) -> None:
    from preflight.report.masking import masker_for
    from preflight.report.terminal import inert

    by_path: dict[str, list[Edit]] = {}
    for edit in edits_of(result.findings, notes):
        by_path.setdefault(edit.file.path, []).append(edit)
    masker, patch = masker_for(*(finding for finding in result.findings if finding.edits)), ""
    for path, edits in by_path.items():
        if edits[0].file.encoding != "utf-8":
            complain(f"{path}: a patch cannot hold UTF-16, so it is left out; --fix edits it")
        elif (part := masker.patch(edits, Path.cwd())) is None:
            complain(f"{path}: a patch would show a Secret's value, so it is left out; --fix edits it")
        else:
            patch += part
    # A pipe gets the bytes that `git apply` needs.
    write("".join(f"{inert(line)}\n" for line in patch.splitlines()) if sys.stdout.isatty() else patch)
