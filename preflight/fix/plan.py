"""Chooses the edits that can be made together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from preflight.model.files import Edit, SourceFile


def compatible_edits(fixes: Iterable[tuple[Edit, ...]]) -> list[Edit]:
    """Each fix whole or not at all, the earlier one where two overlap. Fixes that are equal count once."""
    chosen: defaultdict[str, dict[tuple[int, int, str], Edit]] = defaultdict(dict)
    for edits in fixes:
        joined = {edit.file.path: dict(chosen[edit.file.path]) for edit in edits}
        for edit in edits:
            joined[edit.file.path][edit.start, edit.end, edit.replacement] = edit
        pairs = (pair for spans in joined.values() for pair in pairwise(sorted(spans)))
        if all(first[1] <= second[0] and first[0] != second[0] for first, second in pairs):
            chosen.update(joined)
    return [edit for spans in chosen.values() for edit in spans.values()]


def edited_files(edits: Iterable[Edit]) -> list[tuple[SourceFile, SourceFile]]:
    """Each file before and after."""
    by_path: defaultdict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_path[edit.file.path].append(edit)
    return [(group[0].file, group[0].file.edited(group)) for group in by_path.values()]
