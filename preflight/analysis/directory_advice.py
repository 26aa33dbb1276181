"""What to tell the owner of a values file that lies in the folder of a directory source."""

from __future__ import annotations

import posixpath

from preflight.analysis.values_file import Reach, ValuesFile
from preflight.discover.values_files import is_meant_as_manifest
from preflight.model.files import Edit, Location


def source_location(reach: Reach, does: str = "reads {} as plain manifests") -> Location:
    written = reach.source.written
    folder = f"{reach.source.folder}/" if reach.source.folder else "the repository's root"
    label = f'Application "{reach.rendered.application.name}" {does.format(folder)}'
    return (written.get("path") or written).location(label)


def exclusion(reach: Reach) -> tuple[str, tuple[Edit, ...]]:
    """The advice to exclude the file, and the edit if one is safe.

    It names every values file that harms the source, so that their findings share one edit.
    """
    from preflight.fix.exclude import exclude_edits, extended_pattern

    if "Chart.yaml" in reach.source.manifest_paths and reach.source.spec.get("directory"):
        return "remove the Application's directory block, so that Helm renders the chart", ()
    harmful = [
        item.path
        for item in reach.source.directory_files
        if item.path.endswith((".yaml", ".yml"))
        and (
            item.decoding.objects
            or (item.decoding.cause and item.decoding.by_markers and item.decoding.cause.missing_kind)
        )
        and not is_meant_as_manifest(item.file)
    ]
    paths = harmful if reach.path in harmful else [reach.path]
    advice = f'set  directory.exclude: "{extended_pattern(reach.source, paths)}"  in the Application\'s source'
    return advice, exclude_edits(reach.rendered, reach.source, paths)


def is_unused(values: ValuesFile) -> bool:
    return not (values.use.given_to_helm or values.use.may_be_used or values.use.is_chart_default)


def wiring(reach: Reach) -> str:
    path = posixpath.join(reach.source.folder, reach.path)
    return f'give the chart  valueFiles: ["$values/{path}"]  and this repository  ref: values'


def unused_note(values: ValuesFile, reach: Reach) -> tuple[str, ...]:
    note = f"no Helm source uses this file, so these values reach no chart. To use them,\n{wiring(reach)}"
    return (note,) if is_unused(values) else ()
