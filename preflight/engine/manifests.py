"""The manifests of one Application."""

from __future__ import annotations

from pathlib import Path

from preflight.engine.applications import Deployment
from preflight.engine.options import Options
from preflight.engine.settings import settings_for
from preflight.engine.targets import marked_root, open_targets
from preflight.model.errors import PreflightError
from preflight.model.words import did_you_mean, listed
from preflight.render.results import RenderedApplication


def render_application(
    application: str, target_name: str | None, options: Options
) -> tuple[list[RenderedApplication], list[str]]:
    """`application` is a name, or a file that holds Applications. Notices come second."""
    is_file = Path(application).is_file()
    if is_file:
        options = options._replace(apps=(application,))
    targets, errors = open_targets([target_name or _default_target(application if is_file else ".")], options)
    if errors:
        raise PreflightError(errors[0])
    estate = Deployment(targets[0], settings_for(targets[0], options)).estate
    if is_file:
        return _written_in(application, estate.applications, estate.errors), estate.notices
    names = [rendered.application.name for rendered in estate.applications]
    wanted = [rendered for rendered in estate.applications if application in _names_of(rendered)]
    if not wanted:
        known = did_you_mean(application, names) or (f"; there are {listed(names)}" if names else "")
        raise PreflightError(next(iter(estate.errors), f"{application}: no such file, and no such Application{known}"))
    return wanted, estate.notices


def _default_target(path: str) -> str:
    """The current folder, unless the file lies in another repository."""
    folder = Path(path).absolute().parent.resolve()
    is_here = path == "." or folder.is_relative_to(Path.cwd())
    return str(marked_root(folder if path != "." else Path.cwd()) or ("." if is_here else folder))


def _written_in(path: str, found: list[RenderedApplication], errors: list[str]) -> list[RenderedApplication]:
    if roots := [rendered for rendered in found if rendered.application.parent is None]:
        return roots
    raise PreflightError(next(iter(errors), f"{path}: makes no Application; `preflight check --app` says why"))


def _names_of(rendered: RenderedApplication) -> tuple[str, str]:
    application = rendered.application
    return application.name, f"{application.namespace}/{application.name}"
