"""Reads and validates .preflight.toml."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from preflight.argocd.plugins import RendersAs
from preflight.argocd.releases import Tracking, find_release
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Severity
from preflight.model.words import did_you_mean
from preflight.rules.registry import all_rules

NAME = ".preflight.toml"
SCHEMA = Path(__file__).with_name("preflight.schema.json")
FORMAT_VERSION = 1
OFF = "off"
_SAMPLED_GENERATORS = ("plugin", "scmProvider", "pullRequest", "clusterDecisionResource")


_OF_THE_REPOSITORY = (
    "version",
    "repo-urls",
    "allowed-hosts",
    "exclude",
    "severity",
    "baseline",
    "diff-fold",
    "environments",
)
_ENVIRONMENT_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)


class Root(NamedTuple):
    """A root Application that is not committed."""

    path: str
    value_files: tuple[str, ...] = ()
    values: dict[str, Any] | None = None
    name: str = "root"
    namespace: str = "argocd"


class _BadKey(PreflightError):
    def __init__(self, message: str, keys: tuple[str, ...]) -> None:
        super().__init__(message)
        self.keys = keys


class Config(NamedTuple):
    """A key is its field's name with hyphens. None names a program: the repository being checked is untrusted."""

    version: int = FORMAT_VERSION
    argocd: str | None = None
    argocd_namespace: str | None = None
    tracking: str | None = None
    instance_label_key: str | None = None
    kube_version: str | None = None
    api_versions: tuple[str, ...] = ()
    kustomize_options: tuple[str, ...] = ()
    plugins: dict[str, RendersAs] | None = None
    roots: tuple[str, ...] = ()
    root: tuple[Root, ...] = ()
    repo_urls: tuple[str, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    cluster_secrets: str | None = None
    crds: str | None = None
    generator_samples: dict[str, list[dict[str, Any]]] | None = None
    new_git_file_globbing: bool = False
    argo_workflows: str | None = None
    exclude: tuple[str, ...] = ()
    severity: dict[str, str] | None = None
    baseline: str | None = None
    diff_fold: tuple[dict[str, str], ...] = ()
    environments: dict[str, dict[str, Any]] | None = None
    """By name, the fields that each one replaces."""


def parse_config(file: SourceFile) -> Config:
    import tomllib

    try:
        table = tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PreflightError(f"{file.path}: not valid TOML: {error}") from error
    try:
        return Config(**_fields(table, _READERS))
    except _BadKey as error:
        line = line_of(file, *error.keys)
        raise PreflightError(f"{file.path}{f':{line}' if line else ''}: {error}") from error


def valid_kube_version(value: object) -> str:
    if not re.fullmatch(r"v?\d+\.\d+(\.\d+)?([-+][\w.+-]*)?", text := _string(value), re.ASCII):
        raise PreflightError(f"{text!r} is not a Kubernetes version, such as 1.30.0")
    return text


def line_of(file: SourceFile, *keys: str) -> int | None:
    """Where a nested key is written, or as much of the way to it as can be found."""
    line, start = None, 0
    for depth, key in enumerate(keys):
        before = r"(?:^|[.{,])" if depth else "^"
        pattern = re.compile(rf"""{before}[ \t]*\[*["']?{re.escape(key)}["']?[ \t]*(?=[=.\]])""", re.MULTILINE)
        if match := pattern.search(file.text, start):
            line, start = file.line_of(match.start()), match.end()
    return line


def _fields(table: dict[str, Any], readers: Mapping[str, Callable[[object], Any]]) -> dict[str, Any]:
    fields = {}
    for key in sorted(table, key=lambda key: key != "version"):
        try:
            _require_known(key, readers, "key")
            fields[key.replace("-", "_")] = readers[key](table[key])
        except PreflightError as error:
            inner = error.keys if isinstance(error, _BadKey) else ()
            raise _BadKey(f"{key}: {error}" if key in readers else str(error), (key, *inner)) from error
    return fields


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


def _plugins(value: object) -> dict[str, RendersAs]:
    for name, tool in _table(value).items():
        if tool not in list(RendersAs):
            advice = "a command can only be given with --plugin NAME=COMMAND"
            raise _BadKey(f"{name} must be one of {', '.join(RendersAs)}; {advice}", (name,))
    return {name: RendersAs(tool) for name, tool in _table(value).items()}


def _samples(value: object) -> dict[str, list[dict[str, Any]]]:
    for name, samples in _table(value).items():
        _require_known(name.rpartition("/")[2], _SAMPLED_GENERATORS, "generator")
        if not isinstance(samples, list) or not all(isinstance(sample, dict) for sample in samples):
            raise PreflightError(f'{name} must be a list of tables, such as [{{ branch = "main" }}]')
    return _as_json(value)


def _as_json(value: object) -> dict[str, Any]:
    """JSON has no dates."""
    return _table(json.loads(json.dumps(value, default=str)))


def _root(value: object) -> Root:
    readers = {"path": _string, "value-files": _strings, "values": _as_json, "name": _string, "namespace": _string}
    if "path" not in (fields := _fields(_table(value), readers)):
        raise PreflightError('needs a path, as in { path = "charts/apps" }')
    return Root(**fields)


def _fold_rules(value: object) -> tuple[dict[str, str], ...]:
    if not isinstance(value, list) or not all(rule and isinstance(rule, dict) for rule in value):
        raise PreflightError('must be a list of tables, such as [{ kind = "Deployment", path = "spec.replicas" }]')
    return tuple(_fields(rule, dict.fromkeys(("application", "kind", "name", "path"), _string)) for rule in value)


def _environments(value: object) -> dict[str, dict[str, Any]]:
    def one(keys: object) -> dict[str, Any]:
        if misplaced := next((key for key in _table(keys) if key in _OF_THE_REPOSITORY), None):
            raise _BadKey(f"{misplaced} holds for the whole repository; move it above the first [table]", (misplaced,))
        fields = _fields(_table(keys), {key: it for key, it in _READERS.items() if key not in _OF_THE_REPOSITORY})
        # Its own roots replace those at the top, in either form.
        return {"roots": (), "root": ()} | fields if fields.keys() & {"roots", "root"} else fields

    for name in _table(value):
        if not _ENVIRONMENT_NAME.fullmatch(name):
            raise _BadKey(f"{name!r} is no name for one: use letters, digits, dots, - and _", (name,))
    return {name: next(iter(_fields({name: keys}, {name: one}).values())) for name, keys in _table(value).items()}


_READERS: dict[str, Callable[[object], Any]] = {
    "version": _version,
    "argocd": lambda value: str(find_release(_string(value))),
    "argocd-namespace": _string,
    "tracking": lambda value: _require_known(value, list(Tracking), "tracking method"),
    "instance-label-key": _string,
    "kube-version": valid_kube_version,
    "api-versions": _strings,
    "kustomize-options": lambda value: tuple(" ".join(_strings(value)).split()),
    "plugins": _plugins,
    "roots": _strings,
    "root": lambda value: tuple(map(_root, value if isinstance(value, list) else [value])),
    "repo-urls": _strings,
    "allowed-hosts": _strings,
    "cluster-secrets": _string,
    "crds": _string,
    "generator-samples": _samples,
    "new-git-file-globbing": _boolean,
    "argo-workflows": _string,
    "exclude": _strings,
    "severity": _severities,
    "baseline": _string,
    "diff-fold": _fold_rules,
    "environments": _environments,
}
