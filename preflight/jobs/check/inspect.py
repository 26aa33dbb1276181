"""Runs every rule on one target, for one release."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from preflight.analysis.values_file import Use
from preflight.discover import search, workflow_signs
from preflight.files.tree import Tree
from preflight.jobs.check import values
from preflight.jobs.targets.opening import Target
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity, owner
from preflight.model.results import CheckResult, FileResult
from preflight.model.words import counted
from preflight.settings.resolved import Settings

if TYPE_CHECKING:
    from preflight.jobs.check.applications import Deployment
    from preflight.render.answers import Answers


def inspect(target: Target, settings: Settings, changed: Collection[str] | None = None) -> CheckResult:
    """The findings before ignore comments and the baseline. With `changed`, only what those paths can affect."""
    if changed is not None or target.tree is None:
        return Inspection(target, settings, changed).result
    from preflight.jobs.check.remembered import remembered

    def run() -> tuple[CheckResult, Answers | None]:
        inspection = Inspection(target, settings)
        return inspection.result, inspection.deployment.estate.answers if inspection.deployment else None

    return remembered(target, settings, run)


class Inspection:
    def __init__(self, target: Target, settings: Settings, changed: Collection[str] | None = None) -> None:
        self._target, self._settings, self._changed = target, settings, changed
        self._findings: list[Finding] = []
        self._files: list[FileResult] = []
        self._examined: dict[str, SourceFile] = {}
        self._notices: list[str] = []
        self._errors: list[str] = []
        self.deployment = self._render(target.tree) if target.tree else None
        for file in target.named:
            self._check_named(file)
        if target.tree:
            self._check_tree(target.tree)
        self._check_workflows()
        if self.deployment:
            self._findings += self.deployment.unexplained_failures(self._findings)

    @property
    def result(self) -> CheckResult:
        return CheckResult(
            str(self._settings.release),
            tuple(_merged(self._not_excluded())),
            tuple(self._files),
            tuple(self.deployment.results()) if self.deployment else (),
            notices=tuple(dict.fromkeys(self._notices)),
            errors=tuple(dict.fromkeys(self._errors)),
            examined=tuple(self._examined.values()),
        )

    def _render(self, tree: Tree) -> Deployment | None:
        excluded = self._settings.is_excluded
        if not self._settings.roots and not search.application_files(tree, excluded):
            if self._changed is None and (charts := search.likely_root_charts(tree, excluded)):
                self._notices.append(search.root_chart_notice(tree, charts))
            return None
        from preflight.jobs.check.applications import Deployment

        deployment = Deployment(self._target, self._settings, self._changed, judges=True)
        self._findings += deployment.findings()
        self._findings += values.check_inline(deployment.inline_values(), self._settings)
        self._notices += deployment.estate.notices
        self._errors += deployment.estate.errors
        self._examined |= {file.path: file for file in deployment.written_files()}
        return deployment

    def _check_named(self, file: SourceFile) -> None:
        use, tree = values.use_of_named(file), self._target.tree
        if self.deployment and tree and file.local and file.local.is_relative_to(tree.root):
            use = self.deployment.uses.of(file.local.relative_to(tree.root).as_posix(), use)
        elif search.mentions_application(file):
            self._notices.append(f"{file.path} was checked as a file. To render it: preflight check --app {file.path}")
        self._check_values([(file, use)])

    def _check_tree(self, tree: Tree) -> None:
        uses = self.deployment.uses if self.deployment else None
        by_name = values.values_paths(tree, search.paths_below(tree, tree.scope))
        wanted = []
        for path in sorted({*by_name, *(uses.suspects if uses else ())}):
            if any(file.path == tree.shown(path) for file in self._target.named):
                continue
            use = values.use_by_place(tree, path)
            use = uses.of(path, use) if uses else use
            is_asked_for = not self._settings.options.apps and self._is_changed(path)
            is_wanted = (is_asked_for or use.reaches) and not self._settings.is_excluded(path)
            if is_wanted or use.readers or use.given_to_helm:
                try:
                    wanted.append((tree.read(path), use))
                except PreflightError as error:
                    self._note(values.unchecked(tree.shown(path), error))
        self._check_values(wanted)

    def _check_values(self, files: list[tuple[SourceFile, Use]]) -> None:
        for (file, _), (result, findings) in zip(files, values.check_files(files, self._settings), strict=True):
            self._note(result)
            self._findings += findings
            if result.helm.ok is not None:
                self._examined[file.path] = file

    def _note(self, result: FileResult) -> None:
        self._files.append(result)
        if result.helm.ok is None:
            self._errors.append(str(result.helm.error))

    def _check_workflows(self) -> None:
        target, settings = self._target, self._settings
        applications = self.deployment.estate.applications if self.deployment else []
        if target.tree and not settings.options.apps:
            # Templates are read only for the notice that they are unchecked, which a change does not need.
            files = list(search.workflow_files(target.tree, settings.is_excluded, with_templates=self._changed is None))
        else:
            named = [file for file in target.named if file.path in self._examined]
            files = named if any(workflow_signs.is_relevant(file.data) for file in named) else []
        if files or (self.deployment and self.deployment.concerns_workflows()):
            from preflight.jobs.check.workflows import check_workflows

            version = settings.options.argo_workflows or settings.config.argo_workflows
            findings, notices = check_workflows(target.tree, files, applications, version)
            self._findings += findings
            self._notices += notices
            self._examined |= {file.path: file for file in files}

    def _not_excluded(self) -> list[Finding]:
        """`exclude` never hides why an Application fails."""
        tree, settings = self._target.tree, self._settings
        if tree is None or not settings.config.exclude:
            return self._findings
        paths = {tree.shown(path): path for path in tree.files}
        return [
            finding
            for finding in self._findings
            if (finding.application and finding.severity is Severity.ERROR)
            or not (finding.path in paths and settings.is_excluded(paths[finding.path]))
        ]

    def _is_changed(self, path: str) -> bool:
        return self._changed is None or path in self._changed or self._is_link(path)

    def _is_link(self, path: str) -> bool:
        tree = self._target.tree
        return tree is not None and (tree.root / path).is_symlink()


def _merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A remark on a file that Applications share is made once. Each failing Application keeps its own error."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        place = (finding.path, finding.line, finding.location.column)
        groups.setdefault((finding.rule, finding.severity, *place, finding.message, owner(finding)), []).append(finding)
    for group in groups.values():
        first = min(group, key=lambda finding: finding.application or "")
        others = len({finding.application for finding in group}) - 1
        note = f"the same holds for {counted(others, 'more Application')}"
        yield first._replace(notes=(*first.notes, note)) if others else first
