"""Root Applications that nobody committed: those that the config describes, and those that the repository implies."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator

from preflight.discover import search
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.files import Location, SourceFile
from preflight.render.runtime import Identity
from preflight.settings.config import Root
from preflight.snapshot.environment import THIS_REPOSITORY, Implied, RootChart
from preflight.system.log import redact

_WORD = re.compile(r"[\w-]+")


def root_application(root: Root, identity: Identity, at: Location) -> SourceFile:
    """The Application that someone would have committed. All of it is placed on one line."""
    copy = identity.working_copy
    urls = (*identity.urls, *(copy.remote_urls if copy else ()), THIS_REPOSITORY)
    helm = {"valueFiles": root.value_files, "valuesObject": root.values}
    source = {"repoURL": redact(urls[0]), "targetRevision": "HEAD", "path": root.path}
    application = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": root.name, "namespace": root.namespace},
        "spec": {
            "project": "default",
            "destination": {"name": "in-cluster", "namespace": root.namespace},
            "source": source | ({"helm": given} if (given := {k: v for k, v in helm.items() if v}) else {}),
        },
    }
    return SourceFile(at.file.path, json.dumps(application, indent=1).encode(), origin=lambda _: at)


def implied_environments(tree: Tree, identity: Identity, excluded: search.Excluded) -> dict[str | None, Implied]:
    """By name. Only the walk can tell which of them are real, since an Application may reach what looks like a root."""
    charts: dict[str | None, list[RootChart]] = {None: []}
    for folder, words in _root_charts(tree, excluded):
        for name, chart in _with_values(tree, folder, words, identity, excluded, charts):
            charts.setdefault(name, []).append(chart)
    places = _places(tree, excluded)
    return {
        name: Implied(tuple(charts.get(name, ())), tuple(path for path, one in places.items() if one == name))
        for name in (None, *sorted({*filter(None, charts), *places.values()}))
    }


def _places(tree: Tree, excluded: search.Excluded) -> dict[str, str]:
    if not search.files_with(tree, search.Sign.APPLICATION | search.Sign.IN_VALUES, excluded):
        return {}
    from preflight.discover.in_values import values_roots
    from preflight.discover.overlays import overlay_environments

    files = {path: name for path, name in values_roots(tree, excluded) if name}
    return files | overlay_environments(tree, excluded)


def _root_charts(tree: Tree, excluded: search.Excluded) -> Iterator[tuple[str, set[str]]]:
    """The charts that make Applications and that no other chart wraps, each with the keys that it may read."""
    if not (makers := set(search.application_charts(tree, excluded))):
        return
    from preflight.discover.charts import chart_folders
    from preflight.discover.variants import is_sample
    from preflight.render.charts.unreached import with_dependencies

    folders = (one for one in chart_folders(tree, excluded) if not is_sample(tree, joined(one, "Chart.yaml")))
    made_of = {folder: with_dependencies(tree, folder) for folder in folders}
    wrapped = {part for parts in made_of.values() for part in parts[1:]}
    for folder, parts in made_of.items():
        inner = tuple(f"{joined(part, 'charts')}/" for part in parts)
        if folder not in wrapped and any(maker in parts or maker.startswith(inner) for maker in makers):
            yield folder, _words(tree, folder)


def _words(tree: Tree, folder: str) -> set[str]:
    """Those in a chart's templates and description, and the keys of its defaults."""
    from preflight.discover.variants import values_in

    paths = [joined(folder, "Chart.yaml"), *search.paths_below(tree, joined(folder, "templates"))]
    defaults = values_in(tree, joined(folder, "values.yaml"))
    texts = (file.text for file in map(tree.read_if_possible, paths) if file)
    return {
        "global",
        *(word for text in texts for word in _WORD.findall(text)),
        *(defaults.entries if defaults else ()),
    }


def _with_values(
    tree: Tree,
    folder: str,
    words: set[str],
    identity: Identity,
    excluded: search.Excluded,
    earlier: dict[str | None, list[RootChart]],
) -> Iterator[tuple[str | None, RootChart]]:
    from preflight.discover.variants import variants

    def chart(environment: str | None, value_files: tuple[str, ...]) -> RootChart:
        own = re.sub(r"[^a-z0-9]+", "-", posixpath.basename(folder).lower())[:40]
        name = f"root-{own}".rstrip("-") if earlier.get(environment) else "root"
        path = joined(folder, value_files[-1] if value_files else "Chart.yaml")
        at = Location(tree.read_if_possible(path) or SourceFile(tree.shown(path), b""), 1)
        file = root_application(Root(folder or ".", value_files, name=name), identity, at)
        return RootChart(folder, value_files, name, file)

    found = variants(tree, folder, search.paths_below(tree, folder), words)
    found = [one for one in found if not excluded(joined(folder, one.value_files[-1]))]
    made = [(one, chart(one.environment, one.value_files)) for one in found]
    for variant, root in made:
        peers = tuple(other for one, other in made if one is not variant and one.keys & variant.keys)
        yield variant.environment, root._replace(peers=peers)
    if not made:
        yield None, chart(None, ())
