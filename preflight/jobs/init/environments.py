"""The environments from which a check with no config starts, as tables of a config."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover import search
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.jobs.init import toml
from preflight.model.errors import GapReason
from preflight.model.words import counted
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.environment import Environment, Implied, RootChart
from preflight.snapshot.expansions import Expansion
from preflight.snapshot.snapshot import Snapshot

_CLUSTERS = "Its ApplicationSets need the cluster Secrets. Names, labels and servers are enough: leave out `config`."


class Table(NamedTuple):
    name: str
    remark: str
    keys: list[str]
    is_sure: bool = True
    """One that is not is written as a comment, since a wrong root gives false errors."""

    def lines(self, settings: list[str]) -> list[str]:
        body = [toml.header("environments", self.name), *self.keys, *settings]
        return [*toml.comment(self.remark), *(body if self.is_sure else toml.commented_out(body))]


def tables(snapshot: Snapshot) -> list[Table]:
    """None if all roots are committed manifests: a search keeps finding those, and a list would go stale."""
    tree, implied = snapshot.tree, [(one, _without_blanks(snapshot, one)) for one in snapshot.environments]
    manifests = set(search.application_files(tree)) - set(search.files_with(tree, search.Sign.IN_VALUES))
    names = {one.name for one, _ in implied}
    spare = next(name for name in ("default", *(f"default-{n}" for n in range(2, len(names) + 3))) if name not in names)
    found = [_table(snapshot, one, its, one.name or spare) for one, its in implied if its.charts or its.places]
    if not any(its.charts or not manifests.issuperset(its.places) for _, its in implied):
        found = []
    return [*found, *_passed_over(snapshot)]


def _without_blanks(snapshot: Snapshot, environment: Environment) -> Implied:
    """A file that the config names is taken as it is, placeholders and all."""
    results: list[RenderedApplication | Expansion] = [*snapshot.applications.values(), *snapshot.sets.values()]
    blank = {
        one.key.declared_in
        for one in results
        if not one.key.parent and one.gap and one.gap.reason is GapReason.PLACEHOLDER
    }
    implied = environment.implied or Implied()
    return implied._replace(places=tuple(one for one in implied.places if snapshot.tree.shown(one) not in blank))


def _table(snapshot: Snapshot, environment: Environment, implied: Implied, name: str) -> Table:
    roots = [_root(chart) for chart in implied.charts]
    keys = toml.setting("roots", [_file_of(snapshot.tree, one) for one in implied.places]) if implied.places else []
    keys += toml.setting("root", roots[0] if len(roots) == 1 else roots) if roots else []
    own = [one for key, one in snapshot.applications.items() if key.environment == environment.name]
    if gap := next((one.gap for one in own if one.gap and one.gap.reason is GapReason.VALUES_NEEDED), None):
        return Table(name, f"Not complete: {gap.message}.", keys, is_sure=False)
    sets = (one for key, one in snapshot.sets.items() if key.environment == environment.name)
    if any(one.gap and "cluster-secrets" in one.gap.message for one in sets):
        keys += [
            *toml.comment(_CLUSTERS),
            *toml.commented_out(toml.setting("cluster-secrets", f"{name}-clusters.yaml")),
        ]
    count = sum(key.environment == environment.name for key in snapshot.declared)
    which = "" if environment.name or len(snapshot.environments) == 1 else "The roots that name no environment. "
    return Table(name, f"{which}{counted(count, 'Application')} when this was written.", keys)


def _passed_over(snapshot: Snapshot) -> Iterator[Table]:
    reached = {path for one in snapshot.applications.values() for path in one.inputs}
    for folder, why in snapshot.no_roots.items():
        if why and folder not in reached:
            remark = f"{folder or '.'} makes Applications, but {why}. If it is a root, give it the values it gets."
            keys = toml.setting("root", {"path": folder or ".", "values": {"NAME": "VALUE"}})
            yield Table(posixpath.basename(folder) or "chart", remark, keys, is_sure=False)


def _root(chart: RootChart) -> dict[str, toml.Value]:
    root: dict[str, toml.Value] = {"path": chart.folder or "."}
    root |= {"value-files": chart.value_files} if chart.value_files else {}
    return root | ({} if chart.name == "root" else {"name": chart.name})


def _file_of(tree: Tree, place: str) -> str:
    """An overlay is named by its kustomization."""
    names = (joined(place, name) for name in KUSTOMIZATION_NAMES)
    return next(filter(tree.is_file, names), place) if tree.is_folder(place) else place
