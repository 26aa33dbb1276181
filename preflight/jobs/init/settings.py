"""The keys that describe Argo CD, from what the repository shows of its install."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from preflight.argocd.plugins import RendersAs
from preflight.argocd.releases import DEFAULT, find_release
from preflight.discover.install import Install, Shown
from preflight.discover.variants import environment_of
from preflight.jobs.init import toml
from preflight.model.errors import PreflightError
from preflight.model.words import listed


class Key(NamedTuple):
    name: str
    what: str
    example: str
    shown: list[Shown]

    def lines(self, environments: Collection[str]) -> dict[str | None, list[str]]:
        """For the top of the config, and for each environment that has another value."""
        by_place: dict[str | None, list[Shown]] = {None: []}
        # 3.3 and 3.3.8 do not disagree.
        lines = {one.value.rpartition(".")[0] for one in self.shown}
        exact = [one for one in self.shown if one.value not in lines]
        is_agreed = len({one.value for one in exact}) < 2
        for one in exact:
            by_place.setdefault(None if is_agreed else _environment(one, environments), []).append(one)
        return {name: self._lines(shown) for name, shown in by_place.items()}

    def _lines(self, shown: list[Shown]) -> list[str]:
        first = {one.value: one for one in reversed(shown)}
        if len(first) == 1 and self._is_valid(one := shown[0]):
            source = ", ".join(filter(None, [f"from {_place(one)}", one.remark]))
            return [*toml.comment(f"{self.what}, {source}."), *toml.setting(self.name, one.value)]
        found = listed([f"{value} in {_place(one)}" for value, one in first.items()])
        doubt = f"The repository has {found}{', which preflight does not know' * (len(first) == 1)}."
        said = f"{self.what}. {doubt if first else 'The repository does not show this.'}"
        example = next((value for value, one in first.items() if self._is_valid(one)), self.example)
        return [*toml.comment(said), *toml.commented_out(toml.setting(self.name, example))]

    def _is_valid(self, shown: Shown) -> bool:
        try:
            return self.name != "argocd" or bool(find_release(shown.value))
        except PreflightError:
            return False


def keys_of(install: Install) -> list[Key]:
    return [
        Key("argocd", "The Argo CD release", DEFAULT, install.releases),
        Key("tracking", "How Argo CD marks its objects", "annotation", install.tracking),
        *[Key("instance-label-key", "The label that it marks them with", "", install.label_keys)]
        * bool(install.label_keys),
        Key("kustomize-options", "Argo CD's options for Kustomize", "--enable-helm", install.kustomize_options),
        Key("kube-version", "The cluster's Kubernetes version", "1.33", []),
    ]


def plugin_lines(install: Install, used: Iterable[str]) -> Iterator[str]:
    known = {name: shown for name, shown in install.plugins.items() if shown.value}
    if not (known or (used := sorted(used))):
        return
    yield from toml.comment("What each config management plugin renders as. No plugin is run.")
    yield toml.header("plugins")
    for name, shown in known.items():
        yield from (*toml.comment(f"From {_place(shown)}."), *toml.setting(name, str(shown.value)))
    for name in sorted(set(used) - known.keys()):
        yield from toml.comment("Its sources are unchecked. Use this line if it fits, or else --plugin NAME=COMMAND.")
        yield from toml.commented_out(toml.setting(name, str(RendersAs.AUTO)))


def _environment(shown: Shown, environments: Collection[str]) -> str | None:
    folder, name = posixpath.split(shown.at.path)
    return next((one for one in (environment_of(name), *reversed(folder.split("/"))) if one in environments), None)


def _place(shown: Shown) -> str:
    return f"{shown.at.path}:{shown.at.line}"
