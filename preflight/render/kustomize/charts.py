"""Puts the charts of `helmCharts` where Kustomize looks for them, so that it has nothing to pull."""

from __future__ import annotations

import re

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.kustomize_references import is_remote, text_of, values_of
from preflight.documents.nodes import Mapping, Node, is_null
from preflight.fetch.charts.askers import Asker
from preflight.files.paths import joined
from preflight.model.errors import Refused, Unchecked
from preflight.render.helm.chart_files import read_chart
from preflight.render.helm.schemas import Schemas
from preflight.render.kustomize.bundle import Bundle, Place

_WORD = re.compile(r"(\w[\w.+-]*)?", re.ASCII)
_NAMING = ("name", "version", "repo", "chartHome", "releaseName", "valuesFile", "additionalValuesFiles")
# The fields of the deprecated `helmChartInflationGenerator` that say what is read. Kustomize ignores its extraArgs.
_NEW_WORDS = {
    "chartname": "name",
    "chartversion": "version",
    "chartrepourl": "repo",
    "values": "valuesFile",
    "releasename": "releaseName",
}


def uses_helm(kustomization: Node) -> bool:
    charts = (*values_of(kustomization, "helmCharts"), *values_of(kustomization, "helmChartInflationGenerator"))
    return any(chart.entries_at() for chart in charts)


def add_charts(bundle: Bundle, folder: Place, holder: Node) -> None:
    """`holder` is a kustomization, or the settings of a HelmChartInflationGenerator, which are one chart's."""
    is_generator = any(holder is item for _, item in bundle.chart_generators)
    settings = [holder] if is_generator else values_of(holder, "helmGlobals")
    old = [] if is_generator else values_of(holder, "helmChartInflationGenerator")
    written = [holder] if is_generator else values_of(holder, "helmCharts")
    if any(text_of(one, name) for one in (*settings, *old) for name in ("configHome", "helmHome")):
        # Helm would load plugins from it.
        raise Unchecked(f"{holder.file.path}: a configHome for Helm is not followed")
    if len(settings) > 1 or any(map(_spells_a_field_twice, (holder, *settings, *written, *old))):
        # Go merges the two, and might pull a chart that neither names.
        raise Unchecked(f"{holder.file.path} spells one field in two ways, which is not followed with helmCharts")
    if is_generator and any(_is_no_string(node) for name in _NAMING for node in values_of(holder, name)):
        # Go turns it into text in its own way, and would pull the chart that it then misses.
        raise Unchecked(f"{holder.file.path}: put the chart's name, version and files in quotes to have it rendered")
    homes = [text_of(one, "chartHome") for one in [one for one in settings if not is_null(one)] or reversed(old)]
    home, entries = next(filter(None, homes), "charts"), [*written, *map(_in_new_words, old)]
    for entry in entries:
        _refuse_options(entry)
        for node in (*values_of(entry, "valuesFile"), *values_of(entry, "additionalValuesFiles")):
            if is_remote(path := node.string_at()) or "," in path:
                raise Unchecked(f"{holder.file.path}: a values file of helmCharts that is a URL is not followed")
            bundle.add_file(bundle.locate(folder, path, node))
        _add_chart(bundle, folder, home, entry)


def _is_no_string(node: Node) -> bool:
    return not isinstance(node.plain(), str | list | None)


def _in_new_words(old: Node) -> Node:
    entries = {_NEW_WORDS[key.casefold()]: one for key, one in old.entries_at().items() if key.casefold() in _NEW_WORDS}
    return Mapping(old.file, old.start, old.end, entries)


def _spells_a_field_twice(node: Node) -> bool:
    return len({name.casefold() for name in node.entries_at()}) < len(node.entries_at())


def with_confined_charts(bundle: Bundle, schemas: Schemas) -> dict[str, bytes]:
    """The copy's files. They are taken as Helm will find them, since one chart may lie inside another."""
    files = dict(bundle.files)
    for chart in dict.fromkeys(bundle.charts):
        top = f"{chart}/"
        content = [(path.removeprefix(top), data) for path, data in bundle.files.items() if path.startswith(top)]
        confined = schemas.confined(content, chart.partition("/")[2])
        files |= {top + path: confined[path] for path, data in content if confined[path] is not data}
    return files


def _refuse_options(entry: Node) -> None:
    """Kustomize puts these on Helm's command line, and in the names of files that it writes."""
    name, template = text_of(entry, "name"), text_of(entry, "nameTemplate")
    is_safe = _WORD.fullmatch(text_of(entry, "releaseName")) and all(map(_WORD.fullmatch, name.split("/")))
    if not is_safe or "/" in text_of(entry, "version") or "getHostByName" in template:
        raise Unchecked(f"{entry.file.path}:{entry.line}: this chart's name or version is not safe to give to Helm")


def _add_chart(bundle: Bundle, folder: Place, home: str, entry: Node) -> None:
    job = bundle.job
    name, version, repository = (text_of(entry, field) for field in ("name", "version", "repo"))
    inner = f"{name}-{version}/{name}" if version and repository else name
    place = bundle.locate(folder, f"{home}/{inner}", entry)
    job.depends_on(place.tree, place.path)
    bundle.charts.append(bundle.path_of(place))
    if place.tree.is_folder(place.path):
        chart = read_chart(place.tree, place.path).edited(job.edits)
    elif repository and name:
        try:
            chart = read_chart(
                job.repositories.chart(repository, name, version, Asker.KUSTOMIZE, job.environment.release).tree, ""
            )
        except Refused as refusal:
            raise Failed(Cause.REMOTE_MISSING, str(refusal), entry.get("version") or entry) from None
    else:
        return
    # Kustomize pulls unless the folder is there, even an empty one.
    bundle.folders.add(bundle.path_of(place))
    for path, file in chart.content.items():
        bundle.add(joined(bundle.path_of(place), path), file)
