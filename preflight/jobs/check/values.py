"""Finds values files, and runs the rules on them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.analysis.values_file import Use, ValuesFile
from preflight.argocd.releases import Release, Tracking
from preflight.discover import search
from preflight.discover.values_files import is_values_file
from preflight.files.tree import Tree
from preflight.helm.values import Reading
from preflight.model.errors import PreflightError, Unread
from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.model.results import FileResult, Verdict
from preflight.rules.registry import run_rules
from preflight.settings.resolved import Settings
from preflight.settings.target import Target

if TYPE_CHECKING:
    from preflight.snapshot.applications import RenderedApplication
    from preflight.snapshot.snapshot import Snapshot

_FEW_FILES = 8
_BYTES_FOR_WORKERS = 2_000_000
_CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")
_OTHER_CONSUMERS = ("kustomization.yaml", "kustomization.yml", "helmfile.yaml", "fleet.yaml")
_Outcome = tuple[FileResult, tuple[Finding, ...]]


class Checked(NamedTuple):
    results: list[FileResult]
    findings: list[Finding]
    examined: list[SourceFile]
    notices: list[str]
    unread: list[Unread]


def check_all(
    target: Target, settings: Settings, snapshot: Snapshot | None, is_wanted: Callable[[str], bool]
) -> Checked:
    checked, tree = Checked([], [], [], [], []), target.files
    uses, files = values_files(snapshot, target.named) if snapshot else {}, list[tuple[SourceFile, Use]]()
    for file in target.named:
        use = uses.pop(tree.path_of(file) or "", None)
        if use is None and search.mentions_application(file):
            checked.notices.append(
                f"{file.path} was checked as a file. To render it: preflight check --app {file.path}"
            )
        files.append((file, use._replace(is_named=True) if use else _use_of_named(file)))
    for path, use in uses.items():
        is_asked_for = use.reaches or (not settings.is_partial and is_wanted(path))
        if use.readers or use.given_to_helm or (is_asked_for and not settings.is_excluded(path)):
            try:
                files.append((tree.read(path), use))
            except PreflightError as error:
                checked.results.append(_unchecked(tree.shown(path), error))
                checked.unread.append(Unread(path, error))
    outcomes = _outcomes(files, settings, tree if snapshot and snapshot.declared else None)
    for (file, _), (result, findings) in zip(files, outcomes, strict=True):
        checked.results.append(result)
        checked.findings.extend(findings)
        if result.helm.ok is None:
            checked.unread.append(Unread(tree.path_of(file) or "", PreflightError(result.helm.error)))
        else:
            checked.examined.append(file)
    return checked


def values_files(snapshot: Snapshot, named: Iterable[SourceFile] = ()) -> dict[str, Use]:
    """Each file that is values, by its name or by what Applications do with it, and who reads it."""
    tree = snapshot.tree
    paths = {path for path in search.paths_below(tree, tree.scope) if is_values_file(path, tree.is_file)}
    paths = {path for path in paths if not tree.is_folder(path)} | {*filter(None, map(tree.path_of, named))}
    if not snapshot.declared:
        return {path: _use_by_place(tree, path) for path in sorted(paths)}
    from preflight.analysis.values_uses import Uses

    uses = Uses(snapshot)
    return {path: uses.of(path, _use_by_place(tree, path)) for path in sorted(paths | uses.suspects)}


def check_inline(
    blocks: Iterable[tuple[SourceFile, Reading | None]], rendered: RenderedApplication, off: Collection[str]
) -> Iterator[Finding]:
    environment, use = rendered.environment, Use(given_to_helm=(rendered,), is_inline=True, may_be_used=True)
    for file, reading in blocks:
        yield from run_rules("values", ValuesFile(file, environment.release, environment.tracking, use, reading), off)


def refuse_if_binary(file: SourceFile) -> None:
    """A stray control character is Helm's to judge, and so is UTF-16 without a BOM, which is half NULs."""
    head = file.text[:8000]
    controls, nuls = len(_CONTROL.findall(head)), head.count("\0")
    if controls + min(nuls, 1) + (nuls == len(head)) > 1 and controls * 20 >= len(head) - nuls:
        raise PreflightError(f"{file.path}: a binary file, not YAML")


def _use_by_place(tree: Tree, path: str) -> Use:
    """What a file's neighbours say about it."""
    folder, name = posixpath.split(path)
    in_chart = tree.is_file(posixpath.join(folder, "Chart.yaml"))
    return Use(
        may_be_used=in_chart or any(tree.is_file(posixpath.join(folder, other)) for other in _OTHER_CONSUMERS),
        is_chart_default=in_chart and name == "values.yaml",
    )


def _use_of_named(file: SourceFile) -> Use:
    is_default = file.local is not None and file.local.name == "values.yaml"
    return Use(is_named=True, is_chart_default=is_default and Path(file.path).with_name("Chart.yaml").is_file())


def _outcomes(files: Sequence[tuple[SourceFile, Use]], settings: Settings, kept_for: Tree | None) -> list[_Outcome]:
    job = partial(_check_file, settings.release, settings.tracking, settings.off)
    if kept_for:
        from preflight.jobs.check.stored_findings import remembered

        keys = ((file.digest, repr(job.args), *_facts(use)) for file, use in files)
        return [remembered(kept_for, key, partial(job, given)) for key, given in zip(keys, files, strict=True)]
    if len(files) > _FEW_FILES and sum(len(file.data) for file, _ in files) > _BYTES_FOR_WORKERS:
        from preflight.system.workers import spread

        return spread(job, files)
    return list(map(job, files))


def _facts(use: Use) -> Iterator[str | None]:
    yield repr(
        (use._replace(reaches=(), given_to_helm=()), [reach[2:] for reach in use.reaches], len(use.given_to_helm))
    )
    for rendered in (*use.given_to_helm, *(reach.rendered for reach in use.reaches)):
        yield from (repr(rendered.key), rendered.digest)
    yield from (reach.rendered.placed_by for reach in use.reaches)


def _check_file(release: Release, tracking: Tracking, off: Collection[str], given: tuple[SourceFile, Use]) -> _Outcome:
    """The file is judged for the Argo CD of each Application that reads it, and else for the default one."""
    file, use = given
    users = (*use.given_to_helm, *(reach.rendered for reach in use.reaches))
    instances = dict.fromkeys((one.environment.release, one.environment.tracking) for one in users) or [
        (release, tracking)
    ]
    try:
        refuse_if_binary(file)
        views = [ValuesFile(file, *instance, use.by(*instance)) for instance in instances]
        error = next(filter(None, (view.reading.error for view in views)), None)
        result = FileResult(file.path, Verdict(False, str(error)) if error else Verdict(True), views[0].alone.verdict)
        return result, tuple(finding for view in views for finding in run_rules("values", view, off))
    except PreflightError as error:
        return _unchecked(file.path, error), ()


def _unchecked(path: str, error: PreflightError) -> FileResult:
    return FileResult(path, Verdict(None, str(error)), Verdict(None, str(error)))
