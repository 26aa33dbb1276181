"""What `helm dependency build` does, but in memory, inside the repository and by the network rule."""

from __future__ import annotations

import contextlib
from functools import partial

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.source_types import is_outside
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted
from preflight.documents.stream import readable_documents
from preflight.fetch import urls
from preflight.fetch.charts.askers import Asker
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.helm.chart import Chart, load_chart
from preflight.helm.locks import is_in_sync, text_at
from preflight.model.errors import PreflightError, Refused, Unchecked
from preflight.model.files import SourceFile
from preflight.render.helm.chart_files import ChartFiles, read_chart
from preflight.render.helm.ignore import DOUBLE_STAR, IGNORE_FILE, Ignore
from preflight.render.job import Job

_DESCRIPTIONS = ("Chart.yaml", "requirements.yaml", "Chart.lock", "requirements.lock")


def dependency_folders(tree: Tree, folder: str) -> list[str]:
    """The folders that a chart's `file://` dependencies may mean. Known before anything is fetched."""
    named = (url.removeprefix("file://") for url in _repositories(tree, folder) if url.startswith("file://"))
    return list(dict.fromkeys(joined(folder, path) for path in named))


def fetches_dependencies(tree: Tree, folder: str) -> bool:
    return any(url and not url.startswith("file://") for url in _repositories(tree, folder))


def _repositories(tree: Tree, folder: str) -> list[str]:
    paths = filter(tree.is_file, (joined(folder, name) for name in _DESCRIPTIONS))
    return [url for path in paths for url in tree.glance(path, repositories_in) or ()]


def repositories_in(data: bytes) -> list[str]:
    file = SourceFile("", data)
    if "file:" not in file.text:
        # Parsing is the cost of passing over a chart, and which server it is does not matter here.
        return ["remote"] * ("repository" in file.text)
    documents = readable_documents(file)
    return [entry.string_at("repository") for one in documents for entry in one.items_at("dependencies")]


def with_dependencies(job: Job, files: ChartFiles) -> ChartFiles:
    """Argo CD builds only if a dependency is missing, and then it builds them all."""
    chart = load_chart(files)
    if not chart.declarations:
        return files
    present = {copy.name for copy in loaded_copies(chart).values()}
    if all(entry.string_at("name") in present for entry in chart.declarations):
        return files
    for entry in chart.declarations:
        if (repository := entry.string_at("repository")).startswith(("@", "alias:")):
            raise Unchecked(f"only Argo CD knows the repository {repository} of {files.shown('Chart.yaml')}")
    # Archives that are in the way are deleted; folders stay.
    content = {path: file for path, file in files.content.items() if not _is_replaced(path, chart)}
    inputs = set(files.inputs)
    entries, ignore = _locked(chart) or chart.declarations, Ignore(files.content)
    _refuse_hidden(chart, entries, ignore, present)
    built = {path: file for entry in entries for path, file in _dependency(job, files, entry, inputs).items()}
    if len(ignore.visible(built)) < len(built):
        # Helm would pack these folders, and .helmignore does not reach into an archive.
        content = ignore.visible(content) | {IGNORE_FILE: files.content[IGNORE_FILE].with_text("")}
    return ChartFiles(files.origin, files.folder, content | built, inputs)


def loaded_copies(chart: Chart) -> dict[str, Chart]:
    """The subcharts that .helmignore does not hide, by their place."""
    ignore = Ignore(chart.files)
    return {
        place: copy
        for place, copy in chart.copies.items()
        if copy and not ignore.hiding(place if place in chart.files else f"{place}/Chart.yaml")
    }


def originals(job: Job, files: ChartFiles) -> dict[str, dict[str, SourceFile]]:
    """The folders of the `file://` dependencies. Argo CD does not read them while charts/ has a copy of each."""
    found = {}
    for entry in load_chart(files).declarations:
        repository = entry.string_at("repository")
        folder = joined(files.folder, repository.removeprefix("file://"))
        if repository.startswith("file://") and not is_outside(folder) and files.origin.is_folder(folder):
            with contextlib.suppress(Failed, PreflightError):
                found[repository] = job.once((files.origin, folder), partial(read_chart, files.origin, folder)).content
    return found


def _refuse_hidden(chart: Chart, entries: list[Node], ignore: Ignore, present: set[str]) -> None:
    """What `helm dependency build` would put in place stays hidden, whichever version it gets."""
    if pattern := ignore.double_star:
        raise Failed(Cause.IGNORE_SYNTAX, DOUBLE_STAR, pattern.location)
    for entry in entries:
        name = entry.string_at("name")
        archive = f"{_place(name, text_at(entry, 'version'))}.tgz"
        place = archive if entry.string_at("repository") else f"charts/{name}/Chart.yaml"
        is_kept = name in present and f"charts/{name}" in chart.copies
        if (place == archive or place in chart.files) and not is_kept and (pattern := ignore.hiding(place)):
            error = f"Error: found in Chart.yaml, but missing in charts/ directory: {name}"
            raise Failed(Cause.DEPENDENCY_IGNORED, error, pattern.location)


def _is_replaced(path: str, chart: Chart) -> bool:
    if not path.startswith("charts/") or not path.endswith(".tgz") or path.count("/") > 1:
        return False
    kept = (entry.string_at("name") for entry in chart.declarations if not entry.string_at("repository"))
    return not any(path.startswith(f"charts/{name}-") for name in kept)


def lock_of(chart: Chart) -> Node | None:
    name = next((name for name in ("requirements.lock", "Chart.lock") if name in chart.files), None)
    return next(iter(readable_documents(chart.files[name])), None) if name else None


def _locked(chart: Chart) -> list[Node]:
    if not (lock := lock_of(chart)):
        return []
    is_old = chart.metadata.string_at("apiVersion") in ("", "v1")
    if not is_in_sync(chart.declarations, lock, takes_helm_2_digest=is_old):
        names = ("requirements.lock", "requirements.yaml") if is_old else ("Chart.lock", "Chart.yaml")
        error = "Error: the lock file ({}) is out of sync with the dependencies file ({}).".format(*names)
        raise Failed(Cause.LOCK_STALE, f"{error} Please update the dependencies", _first_unlocked(chart, lock))
    return lock.items_at("dependencies")


def _first_unlocked(chart: Chart, lock: Node) -> Node:
    locked = {(entry.string_at("name"), text_at(entry, "version")) for entry in lock.items_at("dependencies")}
    for entry in chart.declarations:
        if not any(name == entry.string_at("name") and admits(entry, version) for name, version in locked):
            return entry.get("version") or entry
    return lock.get("digest") or lock


def _dependency(job: Job, parent: ChartFiles, entry: Node, inputs: set[str]) -> dict[str, SourceFile]:
    name, repository, version = entry.string_at("name"), entry.string_at("repository"), text_at(entry, "version")
    if not version:
        error = f'Error: dependency {go_quoted(name)} has an invalid version/constraint format: improper constraint: ""'
        raise Failed(Cause.DEPENDENCY, error, entry)
    if not repository:
        if not parent.is_file(f"charts/{name}/Chart.yaml"):
            raise Failed(Cause.DEPENDENCY, f"Error: directory charts/{name} not found", entry)
        return {}
    if repository.startswith("file://"):
        return _from_folder(job, parent, entry, inputs)
    if "://" not in repository:
        error = f"Error: no repository definition for {urls.redact(repository)}. Please add them via 'helm repo add'"
        raise Failed(Cause.DEPENDENCY, error, entry.get("repository") or entry)
    try:
        fetched = job.repositories.fetched_chart(repository, name, version, Asker.DEPENDENCY, job.environment.release)
    except Refused as refusal:
        raise Failed(Cause.DEPENDENCY, str(refusal), entry.get("version") or entry) from None
    path = f"{_place(name, fetched.version)}.tgz"
    return {path: SourceFile(parent.shown(path), fetched.archive.read_bytes())}


def _from_folder(job: Job, parent: ChartFiles, entry: Node, inputs: set[str]) -> dict[str, SourceFile]:
    name, repository = entry.string_at("name"), entry.string_at("repository")
    written = repository.removeprefix("file://")
    folder = joined(parent.folder, written)
    if written.startswith("/") or is_outside(folder) or not parent.origin.is_folder(folder):
        job.depends_on(parent.origin, folder)
        raise Failed(Cause.DEPENDENCY, f"Error: directory {written} not found", entry.get("repository") or entry)
    files = read_chart(parent.origin, folder).edited(job.edits)
    inputs |= files.inputs
    for path in files.inputs:
        job.depends_on(parent.origin, path)
    if not files.is_file("Chart.yaml"):
        raise Failed(Cause.DEPENDENCY, "Error: Chart.yaml file is missing", entry.get("repository") or entry)
    version = text_at(load_chart(files).metadata, "version")
    if not admits(entry, version):
        wanted = (
            f"{go_quoted(name)} (repository {go_quoted(repository)}, version {go_quoted(text_at(entry, 'version'))})"
        )
        error = f"Error: can't get a valid version for 1 subchart(s): {wanted}"
        raise Failed(Cause.DEPENDENCY, error, entry.get("version") or entry)
    ignore = Ignore(files.content)
    if pattern := ignore.double_star:
        raise Failed(Cause.IGNORE_SYNTAX, DOUBLE_STAR, pattern.location)
    return {f"{_place(name, version)}/{path}": file for path, file in ignore.visible(files.content).items()}


def admits(entry: Node, version: str) -> bool:
    from preflight.fetch.versions import matching

    return bool(matching(text_at(entry, "version"), [version]))


def _place(name: str, version: str) -> str:
    return "charts/" + f"{name}-{version}".replace("/", "-")
