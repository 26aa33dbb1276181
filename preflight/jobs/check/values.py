"""Finds values files, and runs the rules on them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from preflight.analysis.values_file import Use, ValuesFile
from preflight.argocd.releases import Release, Tracking
from preflight.discover.values_files import is_values_file
from preflight.files.tree import Tree
from preflight.helm.values import Reading
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.model.results import FileResult, Verdict
from preflight.rules.registry import run_rules
from preflight.settings.resolved import Settings

Checked = tuple[FileResult, list[Finding]]

_FEW_FILES = 8
_BYTES_FOR_WORKERS = 2_000_000
_CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")
_OTHER_CONSUMERS = ("kustomization.yaml", "kustomization.yml", "helmfile.yaml", "fleet.yaml")


def values_paths(tree: Tree, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if is_values_file(path, tree.is_file) and not tree.is_folder(path)]


def use_by_place(tree: Tree, path: str) -> Use:
    """What a file's neighbours say about it."""
    folder, name = posixpath.split(path)
    in_chart = tree.is_file(posixpath.join(folder, "Chart.yaml"))
    return Use(
        may_be_used=in_chart or any(tree.is_file(posixpath.join(folder, other)) for other in _OTHER_CONSUMERS),
        is_chart_default=in_chart and name == "values.yaml",
    )


def use_of_named(file: SourceFile) -> Use:
    is_default = file.local is not None and file.local.name == "values.yaml"
    return Use(is_named=True, is_chart_default=is_default and Path(file.path).with_name("Chart.yaml").is_file())


def refuse_if_binary(file: SourceFile) -> None:
    """A stray control character is Helm's to judge, and so is UTF-16 without a BOM, which is half NULs."""
    head = file.text[:8000]
    controls, nuls = len(_CONTROL.findall(head)), head.count("\0")
    if controls + min(nuls, 1) + (nuls == len(head)) > 1 and controls * 20 >= len(head) - nuls:
        raise PreflightError(f"{file.path}: a binary file, not YAML")


def check_files(files: Sequence[tuple[SourceFile, Use]], settings: Settings) -> list[Checked]:
    job = partial(_check_file, settings.release, settings.tracking)
    stand_alone = not any(use.reaches or use.given_to_helm for _, use in files)
    if stand_alone and len(files) > _FEW_FILES and sum(len(file.data) for file, _ in files) > _BYTES_FOR_WORKERS:
        from preflight.system.workers import spread

        return spread(job, files)
    return list(map(job, files))


def unchecked(path: str, error: PreflightError) -> FileResult:
    return FileResult(path, Verdict(None, str(error)), Verdict(None, str(error)))


def _check_file(release: Release, tracking: Tracking, given: tuple[SourceFile, Use]) -> Checked:
    file, use = given
    try:
        refuse_if_binary(file)
        values = ValuesFile(file, release, tracking, use)
        helm = Verdict(False, str(values.reading.error)) if values.reading.error else Verdict(True)
        return FileResult(file.path, helm, values.alone.verdict), list(run_rules("values", values))
    except PreflightError as error:
        return unchecked(file.path, error), []


def check_inline(blocks: Iterable[tuple[SourceFile, Reading | None]], settings: Settings) -> Iterator[Finding]:
    for file, reading in blocks:
        use = Use(is_inline=True, may_be_used=True)
        yield from run_rules("values", ValuesFile(file, settings.release, settings.tracking, use, reading))
