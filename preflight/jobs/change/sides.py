"""Renders both sides of a change, and of each only the Applications that can differ."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from preflight.compare.applications import AppChange, compare, leaves_its_owner, pair_keys
from preflight.fetch.network import Network
from preflight.files.touched import Touched
from preflight.jobs.change.base_revision import BaseRevision
from preflight.jobs.rendering import OnRendered, Rendering
from preflight.model.errors import PreflightError
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.model.words import listed
from preflight.render.walk.selection import ALL, Selection
from preflight.settings.config import Config
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, load_config, settings_for
from preflight.settings.target import Target
from preflight.snapshot.applications import Request
from preflight.snapshot.environment import Environment

_SEPARATOR = re.compile(r"\n---")


def settings_of_both(revision: BaseRevision, head: Settings, options: Options) -> tuple[Settings, Settings, list[str]]:
    """The base's settings, the head's, and notices. Which environments there are is for the head to say."""
    notices, wanted = [], head.config.config.environments or {}
    try:
        file = load_config(revision.target, options)
        if wanted.keys() != (known := file.config.environments or {}).keys():
            environments = {name: known.get(name, keys) for name, keys in wanted.items()}
            roots = {} if wanted else {"roots": head.config.config.roots, "root": head.config.config.root}
            file = file._replace(config=file.config._replace(environments=environments, **roots))  # type: ignore[arg-type]
        base = settings_for(revision.target, options, file)
    except PreflightError:
        notices.append("the base's config cannot be read, so the base was checked without it")
        options = options._replace(cluster_secrets=None, environments=())
        base = settings_for(revision.target, options, head.config._replace(config=Config()))
    if any(one.implied for one in head.environments):
        notices += _no_longer_implied(base.environments, head.environments)
        base = base._replace(environments=_implied_as_in(head.environments, base))
    network, hosts = head.runtime.network, base.runtime.network.allowed_hosts
    if network.allowed_hosts != hosts:
        notices.append("allowed-hosts is taken from the base's config, so this change to it counts once it is merged")
    runtime = head.runtime._replace(network=Network(network.offline, hosts, network.progress))
    return base._replace(runtime=runtime, levels=head.levels), head._replace(runtime=runtime), notices


def _implied_as_in(head: Sequence[Environment], base: Settings) -> tuple[Environment, ...]:
    """An overlay or a values file has the same environment on both sides, though the change adds a second one."""
    charts = {one.name: one.implied.charts for one in base.environments if one.implied}
    return tuple(
        base.default._replace(name=one.name, implied=one.implied._replace(charts=charts.get(one.name, ())))
        for one in head
        if one.implied
    )


def _no_longer_implied(base: Sequence[Environment], head: Sequence[Environment]) -> list[str]:
    """Without its values file, the real root fails to render, and so prunes nothing."""
    kept = {one.name for one in head}
    charts = (chart for one in base if one.implied and one.name not in kept for chart in one.implied.charts)
    files = [chart.file.path for chart in charts]
    return [f"no environment starts from {listed(files)} any more, so its Applications are not compared"] * bool(files)


class Sides:
    """`before` and `after` hold the same Applications, apart from those that the change adds or removes."""

    def __init__(
        self,
        revision: BaseRevision,
        target: Target,
        base: Settings,
        head: Settings,
        on_rendered: OnRendered | None = None,
    ) -> None:
        self.revision, self.touched = revision, revision.touched()
        self.head = Rendering(target, head, on_rendered)
        self.base = Rendering(revision.target, base, on_rendered, beside=self.head)
        self.alters_all = (base.exclude, base.identity) != (head.exclude, head.identity)
        self._take(ALL if self.alters_all else Selection(self.touched))
        self._level(self._declared_otherwise())
        self._add_charts(None if self.alters_all or base.default.facts != head.default.facts else self.touched)
        self.affected = frozenset(self.after.applications)
        """Those that the change reaches, or that had to be rendered to find out. Rendering more does not add to it."""

    @property
    def changes(self) -> list[AppChange]:
        return compare(self.before, self.after, self.revision.new_names)

    def render_all(self) -> bool:
        return self._widen(ALL)

    def render_also(self, wanted: Callable[[Request], bool], touched: Touched | None = None) -> bool:
        """Whether that was more than before."""
        return self._widen(Selection(touched or self.touched, wanted))

    def _widen(self, selection: Selection) -> bool:
        count = len(self.before.applications) + len(self.after.applications)
        self._take(selection)
        self._level(())
        return len(self.before.applications) + len(self.after.applications) > count

    def _take(self, selection: Selection) -> None:
        self.after, self.before = self.head.snapshot(selection), self.base.snapshot(selection)
        self._pair()

    def _add_charts(self, touched: Touched | None) -> None:
        """A chart does not come or go with the Application that reaches it."""
        reached = self.base.reached_charts(self.before) | self.head.reached_charts(self.after)
        self.before = self.base.add_charts(self.before, reached, touched)
        whole = (
            key.declared_in for key, one in self.before.applications.items() if key.is_chart and one.status is Status.OK
        )
        renames = self.revision.new_names
        places = {renames.get(path, path) for path in whole}
        self.after = self.head.add_charts(self.after, reached, touched, lambda one: one.key.declared_in in places)
        self._pair()

    def _pair(self) -> None:
        self.later_keys = pair_keys(self.before, self.after, self.revision.new_names)
        """The key in `after` of each Application and ApplicationSet of `before` that is still there."""

    def _level(self, differing: Collection[AppKey]) -> None:
        """Renders the `differing` ones, those that only one side has, and on each side what the other has rendered."""
        while True:
            earlier = {new: old for old, new in self.later_keys.items()}
            new = {
                key for key in self.after.left_out if key in differing or earlier.get(key) not in self.before.left_out
            }
            staying = self.after.left_out.keys() - new
            old = {key for key in self.before.left_out if self.later_keys.get(key) not in staying}
            count = len(self.before.applications) + len(self.after.applications)
            if new or old:
                wanted = {self.after.declared[key] for key in new} | {self.before.declared[key] for key in old}
                self._take(Selection(self.touched, wanted.__contains__))
            if len(self.before.applications) + len(self.after.applications) == count:
                return

    def _declared_otherwise(self) -> set[AppKey]:
        pairs = ((self.before.left_out.get(old), self.after.left_out.get(new)) for old, new in self.later_keys.items())
        return {
            new.key
            for old, new in pairs
            if old and new and (not _is_same(old, new) or leaves_its_owner(old.key, self.later_keys))
        }


def _is_same(old: Request, new: Request) -> bool:
    if old.environment.facts != new.environment.facts or _unknowns(old) != _unknowns(new):
        return False
    before, after = old.application.node, new.application.node
    if before.file is after.file and before.start == after.start and not new.application.generated_by:
        return True
    return old.application.json == new.application.json and _as_typed(old) == _as_typed(new)


def _unknowns(request: Request) -> object:
    """Any edit of the generators may change the Applications that one with missing parameters stands for."""
    missing, maker = request.application.why_not_rendered, request.application.generated_by
    return missing and maker and (missing, [one.plain() for one in maker.items_at("spec", "generators")])


def _as_typed(request: Request) -> str:
    """The document that holds an Application, since rules also judge how its values are spelt."""
    node = request.application.node
    if request.application.generated_by:
        return ""
    start, end = node.file.text.rfind("\n---", 0, node.start), _SEPARATOR.search(node.file.text, node.start)
    return node.file.text[max(start, 0) : end.start() if end else None].removeprefix("\n---").strip()
