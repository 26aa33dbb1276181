"""`preflight cache`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from itertools import groupby

from preflight.cli.console import write
from preflight.report.terminal import inert
from preflight.system import cache, cache_upkeep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    unused = f"drop what has not been used for {cache_upkeep.UNUSED_DAYS} days"
    parser.add_argument("--prune", action="store_true", help=unused)


def run(arguments: argparse.Namespace) -> int:
    dropped = cache_upkeep.prune() if arguments.prune else []
    entries = list(cache_upkeep.entries())
    rows = [_row(kind, same) for kind, same in groupby(entries, key=lambda entry: entry.kind)]
    rows += [_row("total", entries), *([_row("dropped", dropped)] if arguments.prune else [])]
    write("".join(f"{inert(line)}\n" for line in [f"The cache is in {cache.root().parent}", *rows]))
    return 0


def _row(title: str, entries: Iterable[cache_upkeep.Entry]) -> str:
    from rich.filesize import decimal

    sizes = [entry.size for entry in entries]
    return f"  {title:<16}{decimal(sum(sizes)):>10}  {len(sizes)} {'entry' if len(sizes) == 1 else 'entries'}"
