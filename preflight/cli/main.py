"""The `preflight` command."""

from __future__ import annotations

import argparse
import contextlib
import gc
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from preflight.cli.console import complain, replace_closed_streams, verbose, write
from preflight.model.errors import PreflightError
from preflight.model.version import __version__

COMMANDS = {
    "check": "say what will fail or silently change under Argo CD",
    "init": "write a config from what the repository shows",
    "diff": "show what a change does to the objects in the cluster",
    "bisect": "find the lines of a file that cause a failure",
    "render": "print the manifests that Argo CD would get for an Application, or for all",
    "scan": "check a list of published charts, and write a site of the results",
    "tools": "show which Helm, Kustomize, kube-apiserver and etcd would be used, or fetch them",
    "cache": "show the size of the cache, or drop what is no longer used",
    "explain": "show a rule's page, or list the rules",
    "completion": "print a script for shell completion",
}
CANNOT_RUN = 2
INTERRUPTED = 128 + signal.SIGINT


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Asking the terminal for its width would load shutil and its compressors, on every run.
        super().__init__(**settings, allow_abbrev=False, formatter_class=partial(argparse.HelpFormatter, width=100))

    def _print_message(self, message: str, file: Any = None) -> None:
        write(message, file)

    def error(self, message: str) -> NoReturn:
        raise PreflightError(f"{message} (see `{self.prog} --help`)")


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """`only` is the first word of the command line. If that is no command, they are listed and not loaded."""
    description = "Says before the merge what will fail or silently change under Argo CD."
    parser = _Parser(prog="preflight", description=description)
    parser.add_argument("--version", action="version", version=f"preflight {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, summary in ({only: COMMANDS[only]} if only in COMMANDS else COMMANDS).items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if only in (None, name):
            import_module(f"preflight.cli.{name}").add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        # Parsing makes many nodes and no cycles, so frequent collections would only cost time.
        gc.set_threshold(500_000)
        replace_closed_streams()
        signal.signal(signal.SIGINT, _interrupt)
        signal.signal(signal.SIGTERM, _interrupt)
    try:
        return _run(words)
    except PreflightError as error:
        complain(str(error))
    except KeyboardInterrupt:
        complain("interrupted")
        if argv is None:
            # A normal exit would wait for threads that are stuck on a silent server.
            os._exit(INTERRUPTED)
        return INTERRUPTED
    except BrokenPipeError:
        pass  # The reader has seen enough.
    except MemoryError:
        complain("out of memory")
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    finally:
        if argv is None:
            gc.freeze()  # Spares the collection at exit.
    return CANNOT_RUN


def _run(words: list[str]) -> int:
    parser = build_parser(words[0] if words else "")
    arguments, rest = parser.parse_known_args(words)
    # argparse takes only the first run of positional arguments.
    if hasattr(arguments, "targets") and not any(word.startswith("-") and word != "-" for word in rest):
        arguments.targets = [*arguments.targets, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return CANNOT_RUN
    with verbose() if getattr(arguments, "verbose", False) else contextlib.nullcontext():
        return int(import_module(f"preflight.cli.{arguments.command}").run(arguments))


def _interrupt(*_: object) -> NoReturn:
    # Children first: threads that wait for them would otherwise hold up the exit.
    if processes := sys.modules.get("preflight.system.processes"):
        processes.stop_all()
    raise KeyboardInterrupt
