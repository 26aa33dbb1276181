"""Reads and validates .preflight.toml."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from preflight.argocd.releases import Tracking, find_release
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Severity
from preflight.model.words import did_you_mean
from preflight.rules.registry import all_rules

NAME = ".preflight.toml"
FORMAT_VERSION = 1
OFF = "off"
_SAMPLED_GENERATORS = ("plugin", "scmProvider", "pullRequest", "clusterDecisionResource")


class Config(NamedTuple):
    """A key is its field's name with hyphens. None names a program: the repository being checked is untrusted."""

    version: int = FORMAT_VERSION
    argocd: str | None = None
    tracking: str | None = None
    kube_version: str | None = None
    api_versions: tuple[str, ...] = ()
    kustomize_options: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    repo_urls: tuple[str, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    cluster_secrets: str | None = None
    generator_samples: dict[str, list[dict[str, Any]]] | None = None
    new_git_file_globbing: bool = False
    argo_workflows: str | None = None
    exclude: tuple[str, ...] = ()
    severity: dict[str, str] | None = None
    baseline: str | None = None


def parse_config(file: SourceFile) -> Config:
    import tomllib

    try:
        table = tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PreflightError(f"{file.path}: not valid TOML: {error}") from error
    fields = {}
    for key in sorted(table, key=lambda key: key != "version"):
        try:
            _require_known(key, _READERS, "key")
            fields[key.replace("-", "_")] = _READERS[key](table[key])
        except PreflightError as error:
            about = f"{key}: " if key in _READERS else ""
            raise PreflightError(f"{file.path}{_line_of(file, key)}: {about}{error}") from error
    return Config(**fields)


def valid_kube_version(value: object) -> str:
    if not re.fullmatch(r"v?\d+\.\d+(\.\d+)?([-+][\w.+-]*)?", text := _string(value), re.ASCII):
        raise PreflightError(f"{text!r} is not a Kubernetes version, such as 1.30.0")
    return text


def _line_of(file: SourceFile, key: str) -> str:
    match = re.search(rf"""^[ \t]*\[*["']?{re.escape(key)}["']?[ \t]*[=.\]]""", file.text, re.MULTILINE)
    return f":{file.line_of(match.start())}" if match else ""


def _require_known(word: object, known: Collection[str], what: str) -> str:
    if not isinstance(word, str) or word not in known:
        fallback = f"; use {' or '.join(known)}" if len(known) < 6 else ""
        raise PreflightError(f"unknown {what} {word!r}{did_you_mean(str(word), known) or fallback}")
    return word


def _string(value: object) -> str:
    if not isinstance(value, str):
        # Unquoted, 2.10 would be the number 2.1.
        raise PreflightError("must be a string, in quotes")
    return value


def _strings(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise PreflightError('must be a list of strings, such as ["a", "b"]')
    return tuple(items)


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise PreflightError("must be true or false")
    return value


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PreflightError("must be a table")
    return value


def _version(value: object) -> int:
    if value != FORMAT_VERSION:
        raise PreflightError(f"this preflight reads format version {FORMAT_VERSION}; for Argo CD's, the key is argocd")
    return FORMAT_VERSION


def _severities(value: object) -> dict[str, str]:
    return {
        _require_known(rule, all_rules(), "rule"): _require_known(level, [*Severity, OFF], "severity")
        for rule, level in _table(value).items()
    }


def _samples(value: object) -> dict[str, list[dict[str, Any]]]:
    import json

    for name, samples in _table(value).items():
        _require_known(name.rpartition("/")[2], _SAMPLED_GENERATORS, "generator")
        if not isinstance(samples, list) or not all(isinstance(sample, dict) for sample in samples):
            raise PreflightError(f'{name} must be a list of tables, such as [{{ branch = "main" }}]')
    # Generators yield JSON, which has no dates.
    return _table(json.loads(json.dumps(value, default=str)))


_READERS: dict[str, Callable[[object], Any]] = {
    "version": _version,
    "argocd": lambda value: str(find_release(_string(value))),
    "tracking": lambda value: _require_known(value, list(Tracking), "tracking method"),
    "kube-version": valid_kube_version,
    "api-versions": _strings,
    "kustomize-options": lambda value: tuple(" ".join(_strings(value)).split()),
    "roots": _strings,
    "repo-urls": _strings,
    "allowed-hosts": _strings,
    "cluster-secrets": _string,
    "generator-samples": _samples,
    "new-git-file-globbing": _boolean,
    "argo-workflows": _string,
    "exclude": _strings,
    "severity": _severities,
    "baseline": _string,
}
