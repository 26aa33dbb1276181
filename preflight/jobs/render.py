"""The manifests of one Application, or of all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from preflight.files.touched import Touched
from preflight.jobs.rendering import Rendering
from preflight.jobs.targets.opening import open_targets
from preflight.jobs.targets.repository_root import marked_root, root_of
from preflight.model.errors import PreflightError
from preflight.model.keys import AppKey
from preflight.model.words import did_you_mean, listed
from preflight.render.walk.selection import Selection
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.expansions import Expansion
from preflight.system.writing import write_atomically

_LONGEST_NAME = 100


class Renders(NamedTuple):
    applications: list[RenderedApplication]
    notices: tuple[str, ...]
    sets: tuple[Expansion, ...] = ()
    """Those that fail or are unchecked, so that some Applications are missing."""
    errors: tuple[str, ...] = ()


def render_application(application: str, target_name: str | None, options: Options) -> Renders:
    """`application` is a name, or a file that holds Applications."""
    is_file = Path(application).is_file()
    if is_file:
        options = options._replace(apps=(application,))
    # A root Application may be kept outside the repository that it deploys.
    is_elsewhere = is_file and not marked_root(Path(application).absolute().parent) and marked_root(Path.cwd())
    root = root_of([application], options.apps, options.repo_urls) if is_file and not is_elsewhere else None

    def is_wanted(request: Request) -> bool:
        name, namespace = request.application.name, request.application.namespace
        return request.application.parent is None if is_file else application in (name, f"{namespace}/{name}")

    rendering = _rendering(target_name or (str(root) if root else None), options)
    snapshot = rendering.snapshot(Selection(Touched([], []), is_wanted))
    if wanted := list(filter(is_wanted, snapshot.applications.values())):
        return Renders(wanted, (*snapshot.notices, *_on_generators(wanted)))
    if snapshot.errors:
        raise PreflightError(str(snapshot.errors[0].error))
    if is_file:
        raise PreflightError(f"{application}: makes no Application; `preflight check --app` says why")
    names = [key.name for key in snapshot.declared]
    known = did_you_mean(application, names) or (f"; there are {listed(names)}" if names else "")
    raise PreflightError(f"{application}: no such file, and no such Application{known}")


def render_all(target_name: str | None, options: Options) -> Renders:
    snapshot = _rendering(target_name, options).snapshot()
    sets = tuple(expansion for expansion in snapshot.sets.values() if expansion.failure or expansion.gap)
    errors = tuple(str(error) for _, error in snapshot.errors)
    if not (snapshot.applications or sets or errors):
        raise PreflightError("found no Application; name the root with --app, or with `root` in the config")
    applications = sorted(snapshot.applications.values(), key=lambda it: (it.key.environment or "", it.key.order))
    return Renders(applications, (*snapshot.notices, *_on_generators(applications)), sets, errors)


def _on_generators(applications: list[RenderedApplication]) -> list[str]:
    names = [one.key.title for one in applications if one.generators_not_run]
    return [f"the output of {listed(names)} lacks the objects of a generator, since no plugin is run"] * bool(names)


def file_names(keys: Iterable[AppKey]) -> dict[AppKey, str]:
    """`ENVIRONMENT/NAME.yaml`. Namesakes get their namespace, and then a number, after a `_`, which no name has."""
    stems = {key: "/".join(map(_safe, filter(None, (key.environment, key.name or "-")))) for key in keys}
    sharing = Counter(stem.lower() for stem in stems.values())
    names, taken = {}, Counter[str]()
    for key, stem in stems.items():
        stem += f"_{_safe(key.namespace)}" if sharing[stem.lower()] > 1 and key.namespace else ""
        taken[stem.lower()] += 1
        names[key] = f"{stem}{f'__{taken[stem.lower()]}' * (taken[stem.lower()] > 1)}.yaml"
    return names


def write_file(folder: Path, name: str, text: str) -> None:
    path = folder / name
    if path.parent != folder and path.parent.is_symlink():
        raise PreflightError(f"{path.parent}: is a link, so nothing is written through it")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(errors="surrogateescape"), durable=False)


def _rendering(target_name: str | None, options: Options) -> Rendering:
    targets, errors = open_targets([target_name or str(marked_root(Path.cwd()) or ".")], options)
    if errors:
        raise PreflightError(errors[0])
    return Rendering(targets[0], settings_for(targets[0], options))


def _safe(name: str) -> str:
    return re.sub(r"^\.|[^A-Za-z0-9.-]", "-", name)[:_LONGEST_NAME]
