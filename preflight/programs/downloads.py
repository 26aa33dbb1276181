"""Where programs are fetched from: a conda channel, and for Helm also a server of its own release archives."""

from __future__ import annotations

import json
import os
import re
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from preflight.fetch import urls
from preflight.fetch.network import Network
from preflight.files.archives import digest_of
from preflight.model.errors import PreflightError, Unchecked
from preflight.programs import installed
from preflight.programs.needs import HELM, TOOLS, Program, Tool
from preflight.system import cache

CHANNEL_VARIABLE = "PREFLIGHT_CONDA_CHANNEL"
LISTINGS = "program-lists"
_LISTING_SECONDS = 7 * 24 * 3600
_PACKAGE_BYTES = 500_000_000


class Build(NamedTuple):
    package: str
    version: str
    url: str
    sha256: str
    size: int

    @property
    def megabytes(self) -> int:
        return max(1, round(self.size / 1e6))


class Channel:
    """Packages are only unpacked. The programs need no library, so nothing is solved, linked or run to install one."""

    def __init__(self, network: Network, *, refresh: bool = False) -> None:
        self._address = os.environ.get(CHANNEL_VARIABLE) or "conda-forge"
        self.name = urls.redact(self._address)
        self._network = network
        self._refresh = refresh

    def builds(self, tool: Tool) -> list[Build]:
        """For this platform, the latest build of a version first."""
        return [build for build in self._network.once("listing", self._listing) if build.package == tool.package]

    def install(self, tool: Tool, build: Build) -> Program:
        def fetch(work: Path) -> Path:
            from rattler.package_streaming import extract

            what = f"{tool.title} {build.version} ({build.megabytes} MB) from {self.name}"
            self._network.announce(what)
            archive = _download(build.url, work, self._network, self._address)
            if digest_of(archive) != f"sha256:{build.sha256}":
                raise Unchecked(f"{archive.name} does not have the checksum that {self.name} lists for it")
            try:
                extract(archive, work / "package")
            except Exception as error:  # rattler's errors have no base class of their own.
                raise Unchecked(f"cannot unpack {archive.name}: {_one_line(error)}") from error
            file = (work / "package" / "bin" / tool.name).resolve()
            if not file.is_file() or not file.is_relative_to(work.resolve()):
                raise Unchecked(f"{archive.name} holds no {tool.name}")
            return file

        return installed.keep(tool, build.version, fetch)

    def _listing(self) -> list[Build]:
        name = cache.key(self._address, installed.PLATFORM)
        try:
            asked_at, rows = json.loads(cache.read_blob(LISTINGS, name) or b"")
            if not self._refresh and 0 <= time.time() - asked_at < _LISTING_SECONDS:
                return [Build(*row) for row in rows]
        except (ValueError, TypeError):
            pass
        builds = self._ask()
        # A mirror that is still being filled looks empty.
        if builds:
            cache.write_blob(LISTINGS, name, json.dumps([time.time(), builds]).encode())
        return builds

    def _ask(self) -> list[Build]:
        import asyncio

        import rattler

        if not self._address.startswith(("file:", "/")):
            self._network.announce(f"the list of programs from {self.name}")
        seconds = 4 * self._network.seconds
        with cache.scratch() as work:
            try:
                gateway = rattler.Gateway(work, client=rattler.Client(timeout=max(1, round(seconds))))
                names = [tool.package for tool in TOOLS]
                query = gateway.query([self._address], [subdir()], names, recursive=False)  # type: ignore[list-item]
                found = asyncio.run(asyncio.wait_for(query, seconds))
            except TimeoutError as error:
                raise Unchecked(f"{self.name} gave no answer in {seconds:g} seconds") from error
            except Exception as error:  # As above.
                raise Unchecked(f"cannot read {self.name}: {_one_line(error)}") from error
        records = sorted((record for records in found for record in records), key=lambda it: -it.build_number)
        return [
            Build(it.name.normalized, str(it.version), urls.redact(it.url), it.sha256.hex(), it.size or 0)
            for it in records
            if it.sha256 and re.fullmatch(r"\d+\.\d+\.\d+", str(it.version))
        ]


def helm_checksums() -> dict[str, dict[str, str]]:
    """By version and platform."""
    import tomllib

    return tomllib.loads(Path(__file__).with_name("helm_checksums.toml").read_text(encoding="utf-8"))


def install_helm_release(version: str, mirror: str, network: Network) -> Program:
    """Helm's own archive. One with another checksum than Argo CD's build asks for is an error, not merely a gap."""
    import tarfile

    if not (checksum := helm_checksums()[version].get(installed.PLATFORM)):
        raise Unchecked(f"no checksum is known for {installed.PLATFORM}")

    def fetch(work: Path) -> Path:
        url = f"{mirror.rstrip('/')}/helm-v{version}-{installed.PLATFORM}.tar.gz"
        network.announce(url)
        archive = _download(url, work, network, mirror)
        if digest_of(archive) != f"sha256:{checksum}":
            raise PreflightError(f"{archive.name} from the mirror does not have the checksum of Helm's release")
        with tarfile.open(archive) as members:
            program = members.extractfile(f"{installed.PLATFORM}/helm")
            assert program is not None
            (work / "helm").write_bytes(program.read())
        return work / "helm"

    return installed.keep(HELM, version, fetch)


def _download(url: str, folder: Path, network: Network, home: str) -> Path:
    """A login in `home` is sent to that server alone."""
    from preflight.fetch.charts.credentials import Access, Login
    from preflight.fetch.http import BadStatus, Client

    address = urls.parse(url)
    if address.scheme == "file":
        if not Path(address.path).is_file():
            raise Unchecked(f"there is no file {address.path}")
        return Path(address.path)
    access = Access()
    if address.origin == urls.parse(home).origin and (given := urlsplit(home)).username:
        access = Access(Login(unquote(given.username), unquote(given.password or "")).header)
    client = Client(url, network, False, access)
    file = folder / Path(address.path).name
    try:
        with client.open(url, {"Accept-Encoding": "identity"}) as response:
            client.save(response, file, _PACKAGE_BYTES, decode=False)
    except BadStatus as answer:
        raise Unchecked(f"cannot fetch {urls.redact(url)}: the server answered {answer.status}") from answer
    return file


def subdir() -> str:
    system, _, architecture = installed.PLATFORM.partition("-")
    if system == "darwin":
        return "osx-64" if architecture == "amd64" else f"osx-{architecture}"
    return f"{system}-{ {'amd64': '64', 'arm64': 'aarch64'}.get(architecture, architecture) }"


def _one_line(error: Exception) -> str:
    return urls.redact(" ".join(str(error).split()))
