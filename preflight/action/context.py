"""What the runner says about a run: the inputs, and the event that started it."""

from __future__ import annotations

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from preflight.model.errors import PreflightError


@dataclass(frozen=True)
class Inputs:
    paths: list[str]
    argocd_version: str
    fail_on: str
    since: str
    stage: str
    environments: list[str]
    plugins: list[str]
    arguments: list[str]
    sarif_file: str
    comment: bool
    diff: bool
    helm_mirror: str
    token: str = field(repr=False)
    github_token: str = field(repr=False)

    @property
    def scope(self) -> list[str]:
        """The flags for the inputs that narrow the check."""
        return [f"--environment={name}" for name in self.environments] + ["--stage=render"] * (self.stage == "render")

    @classmethod
    def take(cls) -> Inputs:
        """Remove the inputs from the environment, so that no child process inherits a token."""
        return cls(
            paths=_words("paths") or ["."],
            argocd_version=_take("argocd-version"),
            fail_on=_choice("fail-on", "warning", "error", "never"),
            since=_take("since") or "auto",
            stage=_choice("stage", "sync", "render"),
            environments=_words("environment"),
            plugins=[line for line in _take("plugins").splitlines() if line.strip()],
            arguments=_words("arguments"),
            sarif_file=_take("sarif-file"),
            comment=_choice("comment", "false", "true") == "true",
            diff=_choice("diff", "true", "false") == "true",
            helm_mirror=_take("helm-mirror"),
            token=_take("token"),
            github_token=_take("github-token"),
        )


@dataclass(frozen=True)
class Event:
    name: str
    payload: dict[str, Any]

    @classmethod
    def read(cls) -> Event:
        path = os.environ.get("GITHUB_EVENT_PATH")
        return cls(os.environ.get("GITHUB_EVENT_NAME", ""), json.loads(Path(path).read_bytes()) if path else {})

    @property
    def is_change(self) -> bool:
        """Whether there is a base to compare with, as there is not for a schedule."""
        return self.name in ("push", "merge_group") or self.name.startswith("pull_request")

    @property
    def branches(self) -> list[str]:
        """The branches that the checkout stands for. It is detached, so git cannot tell."""
        paths = [
            ("repository", "default_branch"),
            ("merge_group", "base_ref"),
            ("pull_request", "base", "ref"),
            ("ref",),
        ]
        return [name.removeprefix("refs/heads/") for path in paths if (name := self.text(*path))]

    def text(self, *path: str) -> str:
        """The field there, or "" if the event has none."""
        value: Any = self.payload
        for step in path:
            value = value.get(step) if isinstance(value, dict) else None
        return "" if value is None else str(value)


def _take(name: str) -> str:
    return os.environ.pop(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _words(name: str) -> list[str]:
    try:
        return shlex.split(_take(name))
    except ValueError as error:
        raise PreflightError(f"the input {name} cannot be split into words: {error}") from error


def _choice(name: str, default: str, *others: str) -> str:
    value = _take(name).lower() or default
    if value not in (default, *others):
        raise PreflightError(f"the input {name} is {value!r}, and must be one of {', '.join((default, *others))}")
    return value
