"""Which program a run uses: that of its flag, else one at hand that fits, else the nearest that can be had."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import Release
from preflight.fetch.network import Network
from preflight.model.errors import GapReason, Unchecked
from preflight.programs import installed, needs
from preflight.programs.downloads import Build, Channel, install_helm_release
from preflight.programs.needs import API_SERVER, ETCD, HELM, Given, Need, Program, Tool
from preflight.system.once import Once


class Plan(NamedTuple):
    at_hand: Program | None
    to_fetch: Build | None = None
    """One that is nearer."""
    obstacle: str = ""
    """Why there is none that fits."""


class Programs:
    """Each choice is made once, on first need. Safe to share between threads.

    With `refresh`, the channel is asked again for its builds even if it was asked in the last week.
    """

    def __init__(self, given: Given | None = None, network: Network | None = None, *, refresh: bool = False) -> None:
        self._given = given or Given()
        network = network or Network()
        # The allowed hosts bound what a repository may name. The user chose the channel, wherever it redirects to.
        self._network = Network(network.offline, (), network.progress, network.seconds)
        self._channel = Channel(self._network, refresh=refresh)
        self._once = Once()
        self._notices: set[str] = set()

    @property
    def notices(self) -> list[str]:
        """About the programs that were asked for so far."""
        return sorted(self._notices.copy())

    def helm(self, release: Release) -> Program:
        return self.get(needs.helm_of(release))

    def kustomize(self, release: Release) -> Program:
        return self.get(needs.kustomize_of(release))

    def api_server(self, kube_version: str | None) -> Program:
        """With no version: a recent one outside the cache, or else the newest that can be had."""
        return self.get(needs.api_server_of(kube_version))

    def etcd(self) -> Program:
        return self.get(needs.ANY_ETCD)

    def get(self, need: Need) -> Program:
        """Raises Unchecked if there is none at all."""
        choose = self._mirrored_helm if need.tool is HELM and self._given.helm_mirror else self._choose
        return self._once(need, lambda: choose(need))

    def plan(self, need: Need) -> Plan:
        """What `get` would do, with no program fetched."""
        if self._given.paths(need.tool):
            return Plan(self._from_flag(need), obstacle=f"--{need.tool.name} names it")
        found = []
        for program in self._outside_the_cache(need.tool):
            if need.fits(program.version):
                return Plan(program)
            found.append(program)
        if kept := self._nearest_kept(need):
            # What was fetched for another repository's cluster need not be the newest.
            if need.fits(kept.version) and need is not needs.NEWEST_API_SERVER:
                return Plan(kept)
            found.append(kept)
        at_hand = min(found, key=lambda it: need.distance(it.version), default=None)
        if self._network.offline:
            return Plan(at_hand, obstacle="--offline forbids fetching one")
        try:
            build = min(self._channel.builds(need.tool), key=lambda it: need.rank(it.version), default=None)
        except Unchecked as error:
            return Plan(at_hand, obstacle=str(error))
        nearest = f"{self._channel.name} has none {'that is nearer' if at_hand or build else 'for this platform'}"
        if not build or (at_hand and need.distance(at_hand.version) <= need.distance(build.version)):
            return Plan(at_hand, obstacle=nearest)
        return Plan(at_hand, build, nearest)

    def install(self, need: Need) -> Plan:
        """What is at hand once the plan has been carried out."""
        program, build, obstacle = self.plan(need)
        if build:
            try:
                program = self._once(build, lambda: self._channel.install(need.tool, build))
            except Unchecked as error:
                obstacle = f"{need.tool.title} {build.version} was not installed: {error}"
        return Plan(program, obstacle=obstacle)

    def _choose(self, need: Need) -> Program:
        program, _, obstacle = self.install(need)
        if not program:
            name = need.tool.name
            advice = f"{obstacle}; put it on PATH, name it with --{name}, or run `preflight tools --install` online"
            self._notices.add(f"{name} is not on PATH, so what needs it is unchecked: {advice}")
            raise Unchecked(f"{name} is not on PATH, and {advice}", GapReason.PROGRAM_MISSING)
        if not need.fits(program.version):
            used = f"{need.use} {need.tool.title} {program.version}"
            self._notices.add(f"{need.reason}, but {used}, so verdicts may differ; {obstacle}")
        return program

    def _mirrored_helm(self, need: Need) -> Program:
        assert self._given.helm_mirror
        if self._given.helm:
            return self._choose(need)
        exact = (program for program in self._outside_the_cache(HELM) if program.version == need.version)
        if program := next(exact, None) or installed.kept(HELM, need.version):
            return program
        try:
            if not self._network.offline:
                return install_helm_release(need.version, self._given.helm_mirror, self._network)
        except Unchecked as error:
            self._notices.add(f"Helm {need.version} was not installed: {error}")
        return self._choose(need)

    def _from_flag(self, need: Need) -> Program:
        named = [self._identify(need.tool, path) for path in self._given.paths(need.tool)]
        major = needs.numbers(need.version)[0]
        if need.tool is HELM and all(program.major != major for program in named):
            # Comparing two releases may take Helm 3 and Helm 4: one from the flag, and the other from PATH.
            named += [program for program in self._outside_the_cache(HELM) if program.major == major]
        return min(named, key=lambda program: need.rank(program.version))

    def _nearest_kept(self, need: Need) -> Program | None:
        for version in sorted(installed.kept_versions(need.tool), key=need.rank):
            if whole := installed.kept(need.tool, version):
                return whole
            self._network.progress.announce(f"{need.tool.title} {version} in the cache is damaged, and is not used")
        return None

    def _outside_the_cache(self, tool: Tool) -> Iterator[Program]:
        assets = os.environ.get("KUBEBUILDER_ASSETS") if tool in (API_SERVER, ETCD) else None
        for name in [*([str(Path(assets).absolute() / tool.name)] if assets else []), tool.name]:
            # One that does not run, such as a shim with no version chosen, is as good as absent.
            with contextlib.suppress(Unchecked):
                if path := shutil.which(name):
                    yield self._identify(tool, path)

    def _identify(self, tool: Tool, path: str) -> Program:
        return self._once((tool, path), lambda: installed.identify(tool, path))
