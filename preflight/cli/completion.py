"""`preflight completion SHELL`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

_PATH_NAMES = {"FILE": "FILE", "TARGET": "FILE", "CORPUS": "FILE", "DIR": "DIRECTORY"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"), help="the shell to print a script for")


def run(arguments: argparse.Namespace) -> int:
    import shtab

    from preflight.cli.main import build_parser
    from preflight.rules.registry import all_rules

    parser = build_parser()
    for action in _actions(parser):
        name = str(action.metavar or action.dest).upper()
        if name in _PATH_NAMES:
            action.complete = getattr(shtab, _PATH_NAMES[name])  # type: ignore[attr-defined]
        elif name == "RULE":
            action.choices = list(all_rules())
    print(shtab.complete(parser, arguments.shell))
    return 0


def _actions(parser: argparse.ArgumentParser) -> Iterator[argparse.Action]:
    for action in parser._actions:
        yield action
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _actions(command)
