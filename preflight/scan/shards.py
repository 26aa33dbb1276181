"""Puts the results of `--shard` runs together."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from preflight.model.errors import PreflightError
from preflight.scan.carry import carried_over, earlier_sources
from preflight.scan.records import Results, Scanned, Shard
from preflight.scan.stored import RESULTS, read_results


def merge(folders: Sequence[Path], previous: Results) -> Results:
    """What one run over all the sources would have given. The sources of a missing shard are stale."""
    parts = dict(map(_read_shard, folders))
    if len(parts) < len(folders):
        raise PreflightError("one shard is given twice")
    first_shard, first = next(iter(parts.items()))
    for folder, (shard, part) in zip(folders, parts.items(), strict=True):
        if _terms(shard, part) != _terms(first_shard, first):
            raise PreflightError(
                f"{folder} and {folders[0]} differ in the corpus, the number of shards, --argocd or preflight's version"
            )
    ids = [source.id for source in first.sources]
    earlier, sources = earlier_sources(previous, ids), []
    for index, key in enumerate(ids):
        shard = Shard(index % first_shard.total + 1, first_shard.total)
        found = parts[shard].sources[index] if shard in parts else Scanned(key, error=f"shard {shard} gave no results")
        sources.append(carried_over(found, earlier[key]))
    return first._replace(sources=sources, shard=None)


def _read_shard(folder: Path) -> tuple[Shard, Results]:
    results = read_results(folder)
    if results is None or results.shard is None:
        raise PreflightError(f"{folder} holds no {RESULTS} of a run with --shard")
    return results.shard, results


def _terms(shard: Shard, part: Results) -> object:
    return shard.total, part.checker, part.argocd, [source.id for source in part.sources]
