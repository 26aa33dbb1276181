"""The flags that several commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

from preflight.argocd.releases import DEFAULT, Tracking
from preflight.model import limits
from preflight.model.progress import Progress
from preflight.settings.options import Options


def add_render_flags(parser: argparse.ArgumentParser, app_help: str) -> None:
    flag = parser.add_argument_group("Argo CD and its cluster").add_argument
    flag("--argocd", metavar="VERSION", help=f"the Argo CD release, from 2.8 on (default: {DEFAULT})")
    flag(
        "--tracking",
        choices=[str(method) for method in Tracking],
        help="how Argo CD marks its objects (default: as the release does)",
    )
    flag("--kube-version", metavar="VERSION", help="the cluster's Kubernetes version")
    flag(
        "--api-versions",
        metavar="LIST",
        action="extend",
        type=comma_separated,
        help="APIs that the cluster has beyond the built-in ones",
    )
    flag("--cluster-secrets", metavar="FILE", help="a file of cluster Secrets for the clusters generator")

    flag = parser.add_argument_group("the repository").add_argument
    flag("--app", metavar="FILE", dest="apps", action="append", help=app_help)
    only = "only this environment; may be repeated"
    flag("--environment", metavar="NAME", dest="environments", action="append", help=only)
    flag("--repo-url", metavar="URL", dest="repo_urls", action="append", help="a repoURL that stands for this checkout")
    flag(
        "--branch",
        metavar="NAME",
        dest="branches",
        action="append",
        help="a targetRevision that stands for this checkout",
    )
    flag("--config", metavar="FILE", help="the config to use (default: .preflight.toml in the repository's root)")

    flag = parser.add_argument_group("programs and the network").add_argument
    add_program_flags(flag)
    plugin = "run this shell command for a config management plugin; it runs the repository's code"
    flag("--plugin", metavar="NAME=COMMAND", dest="plugins", action="append", type=named_command, help=plugin)
    seconds = f"how long one run of a program may take (default: {limits.PROCESS_SECONDS:g})"
    flag("--timeout", metavar="SECONDS", type=positive_seconds, help=seconds)
    flag("--offline", action="store_true", help="fetch nothing; what is not in the cache is unchecked")
    hosts = "follow the repository's URLs only to these hosts, over plain HTTP too"
    flag("--allow-host", metavar="HOST", action="extend", type=comma_separated, help=hosts)
    flag("--verbose", action="store_true", help="show each command, fetch and cache hit on standard error")


def add_program_flags(flag: Callable[..., object]) -> None:
    flag(
        "--helm",
        metavar="PATH",
        dest="helm_binaries",
        action="append",
        help="the Helm to use; give it twice to offer both Helm 3 and Helm 4",
    )
    flag("--kustomize", metavar="PATH", dest="kustomize_binary", help="the Kustomize to use")
    flag("--kube-apiserver", metavar="PATH", dest="api_server_binary", help="the kube-apiserver to use")
    flag("--etcd", metavar="PATH", dest="etcd_binary", help="the etcd to use")


def options_from(arguments: argparse.Namespace, progress: Progress) -> Options:
    given: dict[str, Any] = vars(arguments) | {"allowed_hosts": arguments.allow_host, "progress": progress}
    chosen = {name: given[name] for name in Options._fields if given.get(name) is not None}
    fields: dict[str, Any] = {name: tuple(it) if isinstance(it, list) else it for name, it in chosen.items()}
    return Options(**fields)


def comma_separated(text: str) -> list[str]:
    return text.replace(",", " ").split()


def named_command(text: str) -> tuple[str, str]:
    name, _, command = (part.strip() for part in text.partition("="))
    if len(name.split()) != 1 or not command:
        raise argparse.ArgumentTypeError("write the plugin's name, = and a command, as in 'helmfile=helmfile template'")
    return name, command


def positive_seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(text)
