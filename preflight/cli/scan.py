"""`preflight scan`."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from preflight.argocd.releases import DEFAULT, find_release
from preflight.cli.console import TerminalProgress, write
from preflight.cli.flags import add_program_flags, comma_separated, options_from, positive_seconds
from preflight.fetch.network import Network
from preflight.model.errors import PreflightError
from preflight.scan import summary
from preflight.scan.corpus import bundled_corpus, read_corpus
from preflight.scan.folder import Outcome, update
from preflight.scan.records import Shard
from preflight.scan.run import Settings, scan
from preflight.scan.shards import merge
from preflight.scan.site.build import INDEX
from preflight.settings.options import STAGES
from preflight.system.processes import CORES

_FORMATS = {"text": summary.as_text, "json": summary.as_json, "markdown": summary.as_markdown}
_SILENT_SECONDS = 20
_RENDER_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    corpus = "a TOML file of [[source]] tables (default: a list of widely used public charts)"
    flag("corpus", metavar="CORPUS", nargs="?", type=Path, help=corpus)
    flag("--out", metavar="DIR", type=Path, required=True, help="holds the results and the site from run to run")
    flag("--argocd", metavar="VERSION", action="append", help=f"an Argo CD release; repeatable (default: {DEFAULT})")
    flag("--releases", metavar="N", type=_count, default=1, help="cover the last N releases of each chart (default: 1)")
    flag("--shard", metavar="I/N", type=_shard, help="scan only the Ith of N parts of the corpus, from 1")
    flag("--merge", metavar="DIR", nargs="+", type=Path, help="scan nothing, and put these shards together in --out")
    flag("--format", choices=list(_FORMATS), default="text", help="of the summary")
    regression = "regression: exit 1 if a chart is newly broken (default: never)"
    flag("--fail-on", choices=("regression", "never"), default="never", help=regression)
    flag("--strict", action="store_true", help="exit 1 if a source or a chart could not be checked")

    flag = parser.add_argument_group("rendering and the sync").add_argument
    flag("--stage", choices=STAGES, help="how far to go with each chart (default: sync); render starts no API server")
    flag("--kube-version", metavar="VERSION", help="the Kubernetes version that charts see and are sent to")
    add_program_flags(flag)

    flag = parser.add_argument_group("load and the network").add_argument
    flag("--jobs", metavar="N", type=_count, help="how many charts are checked at a time (default: one a core)")
    flag("--per-host", metavar="N", type=_count, default=4, help="requests to one host at a time (default: 4)")
    flag(
        "--timeout",
        metavar="SECONDS",
        type=positive_seconds,
        help=f"how long a server may be silent ({_SILENT_SECONDS}), and a render may take ({_RENDER_SECONDS})",
    )
    flag("--offline", action="store_true", help="fetch nothing; what is not in the cache keeps its last result")
    hosts = "follow an index's URLs and redirects only to these other hosts, over plain HTTP too"
    flag("--allow-host", metavar="HOST", action="extend", type=comma_separated, help=hosts)


def run(arguments: argparse.Namespace) -> int:
    outcome = _merge(arguments) if arguments.merge else _scan(arguments)
    write(_FORMATS[arguments.format](outcome))
    if arguments.format == "text":
        write(f"\nThe site: {arguments.out / INDEX}\n")
    if not outcome.results.shard and not any(chart.argocd for chart in outcome.results.charts):
        raise PreflightError("no chart could be checked")
    regressed = arguments.fail_on == "regression" and outcome.changes.broken
    return int(bool(regressed or (arguments.strict and any(summary.errors(outcome.results)))))


def _scan(arguments: argparse.Namespace) -> Outcome:
    corpus = read_corpus(arguments.corpus or bundled_corpus(), arguments.releases)
    releases = [find_release(name) for name in arguments.argocd or [DEFAULT]]
    with TerminalProgress() as progress:
        options = options_from(arguments, progress)._replace(argocd=None, timeout=arguments.timeout or _RENDER_SECONDS)
        settings = Settings(releases, arguments.shard, arguments.jobs or CORES, arguments.per_host, options)
        network = Network(arguments.offline, arguments.allow_host or (), progress, arguments.timeout or _SILENT_SECONDS)
        return update(arguments.out, lambda previous: scan(corpus, previous, arguments.out, settings, network))


def _merge(arguments: argparse.Namespace) -> Outcome:
    if arguments.corpus or arguments.shard or arguments.argocd:
        raise PreflightError(
            "--merge takes the corpus and the releases from the shards: give no CORPUS, --shard or --argocd"
        )
    return update(arguments.out, lambda previous: merge(arguments.merge, previous))


def _count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,5}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _shard(text: str) -> Shard:
    match = re.fullmatch("([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return Shard(int(match[1]), int(match[2]))
