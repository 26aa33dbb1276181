"""`python -m tests.differential KIND` compares preflight with the real tools on generated inputs."""

from __future__ import annotations

import argparse
import os
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from preflight.argocd.releases import DEFAULT, Release, find_release
from preflight.model.errors import PreflightError
from tests.differential.application_judge import ArgoCdApplications
from tests.differential.applications import generate_application
from tests.differential.chance import Chance
from tests.differential.compare import Judge, Tally, compare
from tests.differential.file_judges import ArgoCdFiles, HelmFiles
from tests.differential.files import File, generate_file
from tests.differential.globs import ArgoCdGlobs, generate_glob
from tests.differential.shrink import shrink
from tests.differential.syncs.charts import charts_at_hand, charts_under
from tests.differential.syncs.commits import Pairs, write_commits
from tests.differential.syncs.controller import Controller
from tests.differential.syncs.judge import Preflight, compare_syncs
from tests.harness.cases import HELMS, RELEASES
from tests.harness.helm import Helm
from tests.harness.repo_server import HELM_FOR, RepoServer
from tests.harness.tools import newest_version, program

_COUNTS = {"files": 20_000, "applications": 1_000, "globs": 5_000, "syncs": 500}
_MOST_TO_SHRINK = 5


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("kind", choices=_COUNTS)
    parser.add_argument("--seed", default=secrets.token_hex(4), help="default: a fresh one")
    parser.add_argument("--count", type=int, help=f"default: {_COUNTS}")
    parser.add_argument("--first", type=int, default=0, help="the number of the first input, to split a run")
    parser.add_argument("--argocd", nargs="*", metavar="VERSION", help="a build, or `newest`")
    parser.add_argument("--helm", nargs="*", default=HELMS[1:], metavar="VERSION", help="likewise; for files only")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each disagreement there, whole and reduced")
    parser.add_argument(
        "--charts", nargs="*", type=Path, metavar="FOLDER", help="for syncs: mutate these charts' objects"
    )
    parser.add_argument(
        "--store", type=Path, metavar="FOLDER", help="for syncs: keep and reuse the charts and the real verdicts"
    )
    options = parser.parse_args()
    options.count = options.count or _COUNTS[options.kind]
    options.argocd = options.argocd or ([DEFAULT] if options.kind == "syncs" else RELEASES)
    print(f"{options.kind}, seed {options.seed}", flush=True)
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PREFLIGHT_CACHE_DIR"] = str(Path(scratch, "cache"))
        if options.kind == "syncs":
            return int(_syncs_fail(options, Path(scratch)))
        for judge, generate in _pairs(options, Path(scratch)):
            tally = compare(judge, generate, options.seed, options.count, options.first)
            _report(tally, options)
            failed |= bool(tally.wrong) or not tally.is_balanced
    return int(failed)


def _syncs_fail(options: argparse.Namespace, scratch: Path) -> bool:
    store = options.store or scratch / "store"
    maker = Pairs(charts_under(Helm(), options.charts, store) if options.charts else charts_at_hand(Helm(), scratch))
    pairs = [maker.generate(options.seed, number) for number in range(options.first, options.first + options.count)]
    failed = False
    for version in (_build("argocd", wanted) for wanted in options.argocd):
        release = _nearest_known(version)
        controller = Controller(version, _helm_for(version, release), store)
        tally = compare_syncs(pairs, controller, Preflight(release))
        print(tally, *tally.varying, *tally.wrong, sep="\n", flush=True)
        for found in tally.wrong if options.keep else ():
            write_commits([found.pair], options.keep / f"syncs-{options.seed}-{found.pair.name}")
        failed |= bool(tally.wrong) or not tally.is_balanced
    return failed


def _pairs(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[Judge, Callable[[Chance], File]]]:
    for version in options.helm if options.kind == "files" else ():
        yield HelmFiles(Helm(_build("helm", version))), generate_file
    os.environ["PATH"] = os.pathsep.join([str(program("kustomize").parent), os.environ["PATH"]])
    for version in (_build("argocd", wanted) for wanted in options.argocd):
        release = _nearest_known(version)
        with RepoServer(version, _helm_for(version, release)) as server:
            if options.kind == "files":
                yield ArgoCdFiles(server, release), generate_file
            elif options.kind == "globs":
                yield ArgoCdGlobs(server), generate_glob
            else:
                judge = ArgoCdApplications(server, release, scratch / version)
                yield judge, lambda chance, release=release: generate_application(chance, release)


def _build(name: str, wanted: str) -> str:
    return newest_version(name) if wanted == "newest" else wanted


def _nearest_known(version: str) -> Release:
    """A release that is newer than the table is held to the default one, so that any change in it shows."""
    try:
        return find_release(version)
    except PreflightError:
        return find_release()


def _helm_for(version: str, release: Release) -> str:
    of_major = (build for build in reversed(HELMS) if build.startswith(f"{release.helm_major}."))
    return HELM_FOR.get(version) or next(of_major)


def _report(tally: Tally, options: argparse.Namespace) -> None:
    print(tally, flush=True)
    if not tally.is_balanced:
        print("  less than a quarter was accepted, or less than a quarter rejected")
    for found in tally.varying:
        print(f"  input {found.number} is exempt: the real tool's {found.kind} varies")
    for place, found in enumerate(tally.wrong):
        small = shrink(tally.judge, found) if place < _MOST_TO_SHRINK else found.item
        print(f"  input {found.number}, wrong {found.kind}: {small.name} {small.content!r:.2000}")
        print(f"    preflight: {tally.judge.ours(small)!r:.500}")
        print(f"    real:      {tally.judge.real([small])[0]!r:.500}", flush=True)
        if options.keep:
            folder = options.keep / f"{options.kind}-{options.seed}-{found.number}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / found.item.name).write_bytes(found.item.content)
            (folder / f"reduced-{small.name}").write_bytes(small.content)


if __name__ == "__main__":
    sys.exit(main())
