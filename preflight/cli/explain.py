"""`preflight explain`."""

from __future__ import annotations

import argparse
import shutil
import sys
import textwrap

from preflight.cli.console import wants_colour, write
from preflight.model.errors import PreflightError
from preflight.model.words import did_you_mean
from preflight.rules.registry import all_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's id, such as values-read-as-manifest")


def run(arguments: argparse.Namespace) -> int:
    rules = all_rules()
    if arguments.rule is None:
        width = min(shutil.get_terminal_size().columns, 120)
        for rule in rules.values():
            write(f"{rule.id}\n{textwrap.indent(textwrap.fill(rule.summary, width - 4), '    ')}\n")
    elif arguments.rule not in rules:
        hint = did_you_mean(arguments.rule, rules) or "; `preflight explain` lists them"
        raise PreflightError(f"there is no rule {arguments.rule!r}{hint}")
    elif wants_colour(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(rules[arguments.rule].page, hyperlinks=False))
    else:
        write(rules[arguments.rule].page)
    return 0
