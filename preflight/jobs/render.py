"""The manifests of one Application."""

from __future__ import annotations

from pathlib import Path

from preflight.jobs.rendering import Rendering
from preflight.jobs.targets.opening import open_targets
from preflight.jobs.targets.repository_root import marked_root, root_of
from preflight.model.errors import PreflightError
from preflight.model.words import did_you_mean, listed
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for
from preflight.snapshot.applications import RenderedApplication


def render_application(
    application: str, target_name: str | None, options: Options
) -> tuple[list[RenderedApplication], list[str]]:
    """`application` is a name, or a file that holds Applications. Notices come second."""
    is_file = Path(application).is_file()
    if is_file:
        options = options._replace(apps=(application,))
    # A root Application may be kept outside the repository that it deploys.
    is_elsewhere = is_file and not marked_root(Path(application).absolute().parent) and marked_root(Path.cwd())
    root = root_of([application], options.apps, options.repo_urls) if is_file and not is_elsewhere else None
    targets, errors = open_targets([target_name or str(root or marked_root(Path.cwd()) or ".")], options)
    if errors:
        raise PreflightError(errors[0])
    snapshot = Rendering(targets[0], settings_for(targets[0], options)).snapshot()
    found, errors = list(snapshot.applications.values()), [str(error) for _, error in snapshot.errors]
    if is_file:
        return _written_in(application, found, errors), list(snapshot.notices)
    names = [rendered.key.name for rendered in found]
    wanted = [rendered for rendered in found if application in _names_of(rendered)]
    if not wanted:
        known = did_you_mean(application, names) or (f"; there are {listed(names)}" if names else "")
        raise PreflightError(next(iter(errors), f"{application}: no such file, and no such Application{known}"))
    return wanted, list(snapshot.notices)


def _written_in(path: str, found: list[RenderedApplication], errors: list[str]) -> list[RenderedApplication]:
    if roots := [rendered for rendered in found if rendered.application.parent is None]:
        return roots
    raise PreflightError(next(iter(errors), f"{path}: makes no Application; `preflight check --app` says why"))


def _names_of(rendered: RenderedApplication) -> tuple[str, str]:
    application = rendered.application
    return application.name, f"{application.namespace}/{application.name}"
