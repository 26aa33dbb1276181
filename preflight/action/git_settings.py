"""Settings that the Action gives git through the environment, so that nothing is stored on the runner."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from preflight.fetch.charts.credentials import Login
from preflight.fetch.git.process import git_output
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.fetch.urls import same_repository

Setting = tuple[str, str]
_NO_IDENTITY = ("known_hosts", "authorized_keys")


def variables(settings: Iterable[Setting]) -> dict[str, str]:
    """They add to those that the environment has already."""
    made: dict[str, str] = {}
    for number, (key, value) in enumerate(settings, int(os.environ.get("GIT_CONFIG_COUNT") or 0)):
        made |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        made["GIT_CONFIG_COUNT"] = str(number + 1)
    return made


def trust(paths: Iterable[str]) -> list[Setting]:
    """In a container the step is root and the checkouts are the runner's, so git would refuse to read them."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    copies = filter(None, (WorkingCopy.find(Path(path)) for path in paths))
    roots = {workspace, *(copy.root for copy in copies if copy.root.is_relative_to(workspace))}
    return [("safe.directory", str(folder)) for root in sorted(roots) for folder in (root, root / ".git")]


def is_checkout_of(copy: WorkingCopy, server: str, repository: str) -> bool:
    return any(same_repository(url, f"{server}/{repository}") for url in copy.remote_urls)


def base_login(copy: WorkingCopy, server: str, repository: str, token: str) -> list[Setting]:
    """For fetching more of the checkout. That of another repository keeps the credentials that it was made with."""
    is_own = is_checkout_of(copy, server, repository)
    if not is_own and git_output(copy.root, "config", "--get-urlmatch", "http.extraheader", f"{server}/"):
        return []
    return [*_send(token, f"{server}/"), *_instead_of_ssh(server)] if token else []


def sources_login(server: str, repository: str, own_token: str, token: str) -> list[Setting]:
    """For what Applications name. Without `token`, other repositories are read as earlier steps have set up."""
    settings = _send(token, f"{server}/")
    for url in (f"{server}/{repository}", f"{server}/{repository}.git"):
        settings += _send(own_token, url)
    # With no SSH key, HTTPS at least reads what is public.
    if token or not _has_ssh_identity():
        return settings + _instead_of_ssh(server)
    return settings + (_instead_of_ssh(server, f"{repository}.git") if own_token else [])


def _send(token: str, url: str) -> list[Setting]:
    # The empty value drops the header that actions/checkout may have stored: GitHub refuses two.
    headers = ("", f"Authorization: {Login('x-access-token', token).header}") if token else ()
    return [(f"http.{url}.extraheader", header) for header in headers]


def _instead_of_ssh(server: str, path: str = "") -> list[Setting]:
    host = server.partition("://")[2]
    return [(f"url.{server}/{path}.insteadOf", f"{start}{path}") for start in (f"git@{host}:", f"ssh://git@{host}/")]


def _has_ssh_identity() -> bool:
    if any(os.environ.get(name) for name in ("SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND")):
        return True
    files = Path(os.environ.get("HOME", "/"), ".ssh").glob("*")
    return any(not file.name.startswith(_NO_IDENTITY) for file in files) or bool(
        git_output(Path("/"), "config", "core.sshCommand")
    )
