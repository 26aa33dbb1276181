"""What a change does to the cluster."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.compare.applications import AppChange
from preflight.diff.comparison import Comparison, Side
from preflight.diff.folding import FoldRule
from preflight.diff.results import DiffResult
from preflight.diff.suspects import ChangedFiles
from preflight.jobs.change.base_revision import BaseRevision
from preflight.jobs.change.sides import Sides, settings_of_both
from preflight.jobs.targets.opening import open_targets
from preflight.model.errors import PreflightError, Unreadable
from preflight.model.results import CheckResult
from preflight.model.words import listed
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.sync.instances import instances


def diff(name: str, options: Options) -> DiffResult:
    targets, errors = open_targets([name], options)
    if errors or not targets[0].tree:
        raise PreflightError(next(iter(errors), f"{name}: diff compares a folder of a git checkout, not one file"))
    with BaseRevision.of(targets[0], options.since or "HEAD") as revision:
        base, head, notices = settings_of_both(revision, settings_for(targets[0], options), options)
        result = _compared(Sides(revision, targets[0], base, head))
    return result._replace(notices=(*notices, *result.notices))


def check_and_diff(names: Sequence[str], options: Options) -> tuple[CheckResult, DiffResult | None]:
    """Both from the same two renders. There is no diff without `since`, or for single files."""
    from preflight.jobs.check.run import check

    parts: list[DiffResult] = []
    result = check(names, options, lambda sides: parts.append(_compared(sides)))
    if not parts:
        return result, None
    # The check reports the same notices and errors. Two targets may reach one Application.
    applications = {it.key: it for part in parts for it in part.applications}
    paths = {shown: path for part in parts for shown, path in part.repository_paths.items()}
    return result, DiffResult(parts[0].base, tuple(applications.values()), repository_paths=paths)


def exit_code(result: DiffResult, *, on_change: bool) -> int:
    return 2 if result.errors else int(on_change and bool(result.applications))


class _EitherSide(NamedTuple):
    sides: Sides

    def render(
        self,
        request: Request,
        application: Application | None = None,
        edits: Mapping[str, bytes] | None = None,
        *,
        fresh: bool = False,
    ) -> RenderedApplication:
        side = self.sides.base if request.tree is self.sides.before.tree else self.sides.head
        return side.prober.render(request, application, edits, fresh=fresh)


def _deploys_itself(sides: Sides) -> bool:
    """A repository that only publishes charts may still hold an example of an Application that installs one."""
    return any(
        snapshot.sets or any(side.is_local(one) for key, one in snapshot.declared.items() if not key.is_chart)
        for side, snapshot in ((sides.head, sides.after), (sides.base, sides.before))
    )


def _in_a_cluster(sides: Sides) -> tuple[list[AppChange], list[str]]:
    """The changes less those of charts that no Application deploys, and a notice that names these."""
    changes = [change for change in sides.changes if not change.key.is_chart]
    if any(one.runs_a_command for one in sides.after.applications.values()):
        return changes, []  # A plugin may deploy any chart.
    files = (key.declared_in for key in sides.after.applications if key.is_chart)
    if not (folders := [posixpath.dirname(path) or "." for path in files if posixpath.basename(path) == "Chart.yaml"]):
        return changes, []
    return changes, [f"no Application deploys {listed(folders)}; to see a chart's own change, name its folder"]


def _compared(sides: Sides) -> DiffResult:
    revision, settings = sides.revision, sides.head.settings
    before, after = (Side(it, instances(it, settings.is_excluded)) for it in (sides.before, sides.after))
    files = ChangedFiles(revision.then, revision.now, revision.changed, revision.old_names, sides.touched)
    rules = [FoldRule(**rule) for rule in settings.config.config.diff_fold]
    tree = sides.after.tree
    names_a_chart = bool(tree.scope) and tree.is_file(f"{tree.scope}/Chart.yaml")
    changes, notices = _in_a_cluster(sides) if _deploys_itself(sides) and not names_a_chart else (sides.changes, [])
    comparison = Comparison(before, after, changes, sides.later_keys, files, _EitherSide(sides), rules)
    applications = comparison.applications()
    notices += sides.after.notices
    if not any(it.declared or it.sets for it in (sides.before, sides.after)):
        notices.append("there is no Application to compare; name the root with --app, or with `root` in the config")
    errors = (
        str(error)
        for path, error in (*sides.after.errors, *sides.before.errors)
        if not path or isinstance(error, Unreadable) or path in revision.changed
    )
    in_git = {revision.now.shown(path): (revision.prefix / path).as_posix() for path in revision.changed}
    return DiffResult(revision.commit, tuple(applications), tuple(notices), tuple(dict.fromkeys(errors)), in_git)
