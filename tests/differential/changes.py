"""Generated changes to one repository: `--since` beside two full checks, and a warm cache beside an empty one.

python -m tests.differential.changes [--seed SEED] [--count 1000]
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from preflight import api
from preflight.jobs.change.sides import Sides
from preflight.model.findings import owner
from preflight.render.walk.selection import ALL
from tests.builders import REPO_URL, write
from tests.differential.change_edits import EDITS, starting_files
from tests.harness.tools import program
from tests.servers.content import GitRepository

# A repository that is changed for long ends with nothing that renders.
_CHANGES_IN_A_ROW = 8


def disagreements(seed, count, folder, tally=None):
    """Each way in which a change was judged wrongly, in words. `tally` counts what the changes did."""
    tally = Counter() if tally is None else tally
    for first in range(0, count, _CHANGES_IN_A_ROW):
        chance, place = random.Random(f"{seed} {first}"), folder / "repository"
        shutil.rmtree(place, ignore_errors=True)
        repository = GitRepository(place)
        repository.git("remote", "add", "origin", REPO_URL)
        write(place, starting_files(chance))
        repository.commit({})
        before = _check(place, folder / "warm")
        for number in range(first, min(first + _CHANGES_IN_A_ROW, count)):
            edits = chance.choices(EDITS, k=chance.choice([1, 1, 2]))
            for edit in edits:
                edit(place, chance)
            repository.commit({})
            after, problems = _judge(repository, folder, before, tally, {edit.__name__ for edit in edits})
            yield from (f"change {number} ({', '.join(edit.__name__ for edit in edits)}): {one}" for one in problems)
            before = after


def _judge(repository, folder, before, tally, kinds):
    place, problems = repository.path, []
    since, warm = _check(place, folder / "warm", since="HEAD^"), _check(place, folder / "warm")
    shutil.rmtree(folder / "empty", ignore_errors=True)
    if api.report(warm, "json") != api.report(_check(place, folder / "empty"), "json"):
        problems.append("a warm cache gives another report than an empty one")
    take = Sides._take
    with patch.object(Sides, "_take", lambda self, _: take(self, ALL)), patch("preflight.files.touched.Touched.covers"):
        whole = _check(place, folder / "warm", since="HEAD^")
    for part in ("findings", "fixed"):
        ours, all_rendered = (
            sorted(one.fingerprint for it in getattr(r, part) for one in it.members) for r in (since, whole)
        )
        if set(ours) != set(all_rendered):
            problems.append(
                f"{part}: {_faults(getattr(since, part))}; with nothing left out: {_faults(getattr(whole, part))}"
            )
    # The head's severities hold for both sides, which a full check of the base does not know.
    if "change_config" not in kinds:
        expected = _added(before.findings, warm.findings, _renames(repository))
        if (found := _faults(since.findings)) != expected:
            problems.append(f"--since finds {found}; two full checks differ by {expected}")
    tally.update({"changes": 1, "with new findings": bool(since.findings), "with fixed ones": bool(since.fixed)})
    tally["that leave Applications out"] += len(since.applications) < len(warm.applications)
    return warm, problems


def _check(place, cache, **options):
    with patch.dict(os.environ, PREFLIGHT_CACHE_DIR=str(cache)):
        return api.check(place, offline=True, stage="render", **options)


def _occurrences(findings):
    for finding in findings:
        for one in finding.members if owner(finding) else [finding]:
            key = owner(one)
            # The generator's namesakes are the two in clusters/.
            place = key and (key.namespace or "argocd", key.declared_in if key.name == "twin" else None)
            yield one, key and (key.environment, key.name, place)


def _faults(findings):
    return Counter((one.fault, one.path, whose) for one, whose in _occurrences(findings))


def _added(before, after, renames):
    """What the later check has that the earlier one lacks, or has at a lower severity."""
    known = [
        (one.fault, renames.get(one.path, one.path), whose, one.severity.rank) for one, whose in _occurrences(before)
    ]
    added = Counter()
    for one, whose in sorted(_occurrences(after), key=lambda pair: (pair[1] is None, pair[0].severity.rank)):
        alike = [old for old in known if old[:2] == (one.fault, one.path) and old[3] <= one.severity.rank]
        if match := next((old for old in alike if old[2] == whose), None) or (
            whose is None and next(iter(alike), None)
        ):
            known.remove(match)
        else:
            added[one.fault, one.path, whose] += 1
    return added


def _renames(repository):
    rows = (row.split("\t") for row in repository.git("diff", "--name-status", "-M", "HEAD^").splitlines())
    return {row[1]: row[2] for row in rows if row[0].startswith("R")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default=os.urandom(4).hex())
    parser.add_argument("--count", type=int, default=1000)
    arguments, tally = parser.parse_args(), Counter()
    os.environ["PATH"] = os.pathsep.join(
        [*(str(program(it).parent) for it in ("helm", "kustomize")), os.environ["PATH"]]
    )
    print(f"seed {arguments.seed}")
    with tempfile.TemporaryDirectory() as folder:
        for problem in disagreements(arguments.seed, arguments.count, Path(folder), tally):
            tally["wrong"] += 1
            print(problem, flush=True)
    print(", ".join(f"{count} {what}" for what, count in ({"wrong": 0} | tally).items()))
    return int(bool(tally["wrong"]))


if __name__ == "__main__":
    sys.exit(main())
