"""Puts the charts of `helmCharts` where Kustomize looks for them, so that it has nothing to pull."""

from __future__ import annotations

import re

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.kustomize_references import is_remote, text_of, values_of
from preflight.argocd.repo_server.source_types import joined
from preflight.documents.nodes import Node
from preflight.fetch.charts.askers import Asker
from preflight.model.errors import Refused, Unchecked
from preflight.render.helm.chart_files import read_chart
from preflight.render.helm.schemas import Schemas
from preflight.render.kustomize.bundle import Bundle, Place

_WORD = re.compile(r"(\w[\w.+-]*)?", re.ASCII)


def uses_helm(kustomization: Node) -> bool:
    charts = (*values_of(kustomization, "helmCharts"), *values_of(kustomization, "helmChartInflationGenerator"))
    return any(chart.entries_at() for chart in charts)


def add_charts(bundle: Bundle, folder: Place, kustomization: Node) -> None:
    settings = values_of(kustomization, "helmGlobals")
    if values_of(kustomization, "helmChartInflationGenerator") or any(text_of(s, "configHome") for s in settings):
        # Helm would load plugins from a configHome.
        raise Unchecked(f"{kustomization.file.path}: helmChartInflationGenerator and configHome are not followed")
    entries = values_of(kustomization, "helmCharts")
    if len(settings) > 1 or any(map(_spells_a_field_twice, (kustomization, *settings, *entries))):
        # Go merges the two, and might pull a chart that neither names.
        raise Unchecked(
            f"{kustomization.file.path} spells one field in two ways, which is not followed with helmCharts"
        )
    home = (text_of(settings[0], "chartHome") if settings else "") or "charts"
    for entry in entries:
        _refuse_options(entry)
        for node in (*values_of(entry, "valuesFile"), *values_of(entry, "additionalValuesFiles")):
            if is_remote(path := node.string_at()) or "," in path:
                raise Unchecked(f"{kustomization.file.path}: a values file of helmCharts that is a URL is not followed")
            bundle.add_file(bundle.locate(folder, path, node))
        _add_chart(bundle, folder, home, entry)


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
