"""The logins that `helm repo add`, `helm registry login` and `docker login` have stored."""

from __future__ import annotations

import base64
import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from preflight.fetch import urls
from preflight.model.errors import GapReason, Unchecked
from preflight.system import processes

DOCKER_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io")
IDENTITY_TOKEN = "<token>"
"""Docker's user name for a password that is a refresh token."""


class Login(NamedTuple):
    user: str
    password: str

    def __repr__(self) -> str:
        return "Login(...)"

    @property
    def header(self) -> str:
        return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


class Access(NamedTuple):
    """How to talk to one server."""

    authorization: str | None = None
    ca_file: str | None = None
    client_certificate: tuple[str, str] | None = None


def repository_access(url: str) -> Access:
    parts = urlsplit(url)
    if parts.username:
        return Access(Login(unquote(parts.username), unquote(parts.password or "")).header)
    file = Path(os.environ.get("HELM_REPOSITORY_CONFIG") or _helm_folder() / "repositories.yaml")
    if not file.is_file():
        return Access()
    try:
        entries = (YAML(typ="safe").load(file.read_bytes()) or {}).get("repositories") or []
        entry: dict[str, Any] = next((entry for entry in entries if _same_place(entry.get("url", ""), url)), {})
    except (OSError, YAMLError, AttributeError, TypeError) as error:
        raise _unreadable(file) from error
    return Access(
        Login(entry["username"], entry.get("password", "")).header if entry.get("username") else None,
        entry.get("caFile") or None,
        (entry["certFile"], entry["keyFile"]) if entry.get("certFile") and entry.get("keyFile") else None,
    )


def registry_login(authority: str) -> Login | None:
    files = (
        Path(os.environ.get("HELM_REGISTRY_CONFIG") or _helm_folder() / "registry/config.json"),
        Path(os.environ.get("DOCKER_CONFIG") or _home() / ".docker") / "config.json",
    )
    for file in filter(Path.is_file, files):
        try:
            if login := _login_in(json.loads(file.read_bytes() or b"{}"), authority):
                return login
        except (OSError, ValueError, AttributeError, TypeError, KeyError) as error:
            raise _unreadable(file) from error
    return None


def _login_in(config: dict[str, Any], authority: str) -> Login | None:
    names = DOCKER_HUB if authority in DOCKER_HUB else (authority,)
    if helper := config.get("credHelpers", {}).get(authority):
        return _ask_helper(helper, authority)
    for server, entry in config.get("auths", {}).items():
        if server.rpartition("://")[2].partition("/")[0] not in names:
            continue
        if entry.get("identitytoken"):
            return Login(IDENTITY_TOKEN, entry["identitytoken"])
        if entry.get("auth"):
            return Login(*base64.b64decode(entry["auth"]).decode().split(":", 1))
        if entry.get("username"):
            return Login(entry["username"], entry.get("password", ""))
        if config.get("credsStore"):
            return _ask_helper(config["credsStore"], server)
    # Unlike Docker, Helm leaves no trace in `auths` of a login that it has put in the store.
    server = "https://index.docker.io/v1/" if authority in DOCKER_HUB else authority
    return _ask_helper(config["credsStore"], server) if config.get("credsStore") else None


def _ask_helper(helper: str, server: str) -> Login | None:
    try:
        finished = processes.run([f"docker-credential-{helper}", "get"], stdin=server.encode(), seconds=20)
    except Unchecked:
        # Public charts need no login, so a helper that is gone must not stop them.
        return None
    if finished.code:
        return None
    answer = json.loads(finished.stdout)
    return Login(answer["Username"], answer["Secret"])


def _same_place(first: str, second: str) -> bool:
    one, other = urls.parse(first), urls.parse(second)
    return one.origin == other.origin and one.path.rstrip("/") == other.path.rstrip("/")


def _helm_folder() -> Path:
    usual = _home() / ("Library/Preferences" if sys.platform == "darwin" else ".config")
    return Path(os.environ.get("HELM_CONFIG_HOME") or Path(os.environ.get("XDG_CONFIG_HOME") or usual) / "helm")


def _home() -> Path:
    """Unlike `Path.home`, it does not fail for a user who has none."""
    return Path(home if (home := os.path.expanduser("~")) != "~" else os.devnull)  # noqa: PTH111


def _unreadable(file: Path) -> Unchecked:
    # A parser's own message would quote the file, and so a password.
    return Unchecked(f"cannot read the credentials in {file}", GapReason.CREDENTIALS)
