"""The many spellings of a repository's address."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from preflight.system.log import redact as redact

_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
_SCP_LIKE = re.compile(rf"(?:\w[^@/:\s]*@)?{_HOST}:(?!:|//)(?P<path>.*)", re.ASCII)
# Argo CD also takes `git@host/org/repo`.
_SCP_WITH_SLASH = re.compile(rf"\w[^@/:\s]*@{_HOST}/(?P<path>.*)", re.ASCII)
# Strict, so that no other program can find another host in the same text.
_AUTHORITY = re.compile(rf"(?:(?!-)[^@\\\s]*@)?{_HOST}(?::\d*)?", re.ASCII)
_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22, "git": 9418}
_HOST_ALIASES = {
    "www.github.com": "github.com",
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}


class Address(NamedTuple):
    """`scheme` is "file" for a path, "ssh" for `git@host:path`, and empty for what is no address at all."""

    scheme: str
    host: str = ""
    port: int | None = None
    """None for the scheme's usual port."""
    path: str = ""

    @property
    def origin(self) -> tuple[str, str, int | None]:
        return self.scheme, self.host, self.port

    @property
    def authority(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


def parse(url: str) -> Address:
    url = url.strip()
    if not url or not url.isprintable() or url.startswith("-"):
        return Address("")
    if match := _SCP_LIKE.fullmatch(url) or _SCP_WITH_SLASH.fullmatch(url):
        return Address("ssh", match["host"].lower(), None, match["path"])
    if "://" not in url:
        return Address("") if "::" in url else Address("file", path=url)
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return Address("")
    if parts.scheme == "file":
        return Address("file", path=unquote(parts.path))
    authority = _AUTHORITY.fullmatch(parts.netloc)
    if not authority:
        return Address("")
    scheme = parts.scheme.removeprefix("git+")
    return Address(scheme, authority["host"].lower(), None if port == _DEFAULT_PORTS.get(scheme) else port, parts.path)


def normalise(url: str) -> str:
    """`host/org/repo`, the same for every spelling of one repository."""
    address = parse(url)
    if not address.scheme:
        return redact(url)
    path = re.sub("/+", "/", address.path).rstrip("/").removesuffix(".git").rstrip("/")
    if address.scheme == "file":
        return path
    host = _HOST_ALIASES.get(address.host, address.host)
    # Azure DevOps and Bitbucket Server spell the path differently over SSH and HTTPS.
    path = unquote(path).lower().lstrip("/").replace("/_git/", "/")
    return f"{host}/{path.removeprefix('v3/' if host == 'dev.azure.com' else 'scm/')}"


def same_repository(first: str, second: str) -> bool:
    one, other = parse(first), parse(second)
    # One server has a port for each protocol, so ports tell servers apart only within a protocol.
    if (one.scheme, one.host) == (other.scheme, other.host) and one.port != other.port:
        return False
    return bool(first.strip()) and normalise(first) == normalise(second)


def for_git(url: str) -> str:
    """The spelling that git understands."""
    url = url.strip()
    return f"ssh://{url}" if _SCP_WITH_SLASH.fullmatch(url) else url
