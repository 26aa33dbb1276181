"""Installs the Helm that Argo CD bundles, when a render first asks for it."""

from __future__ import annotations

import platform
import shutil
import tarfile
import tomllib
from pathlib import Path

from preflight.fetch.charts.credentials import Access
from preflight.fetch.http import Client
from preflight.fetch.network import Network
from preflight.files.archives import digest_of
from preflight.model import limits
from preflight.model.errors import PreflightError, Unchecked
from preflight.system import cache, processes

CHECKSUMS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("helm_checksums.toml").read_text())
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def this_platform() -> str:
    return f"{platform.system().lower()}-{_ARCHITECTURES.get(platform.machine(), platform.machine())}"


class HelmInstaller:
    """Called with a version, it gives that Helm's path, or None to leave the choice to the renderer."""

    def __init__(self, mirror: str, network: Network) -> None:
        self.mirror = mirror.rstrip("/")
        self.network = network
        self.notices: list[str] = []
        self.errors: list[str] = []

    def __call__(self, version: str) -> str | None:
        return self.network.once(("helm", version), lambda: _on_path(version) or self._install(version))

    def _install(self, version: str) -> str | None:
        try:
            checksum = CHECKSUMS.get(version, {}).get(this_platform())
            if checksum is None:
                raise Unchecked(f"no checksum is known for {this_platform()}")
            return str(cache.folder("helm", checksum, lambda into: self._download(version, checksum, into)) / "helm")
        except PreflightError as error:
            # With no Helm at all, every chart would be unchecked and the step would pass.
            tolerable = isinstance(error, Unchecked) and shutil.which("helm")
            (self.notices if tolerable else self.errors).append(f"Helm {version} was not installed: {error}")
            return None

    def _download(self, version: str, checksum: str, folder: Path) -> None:
        name = f"helm-v{version}-{this_platform()}.tar.gz"
        client = Client(self.mirror, self.network, False, Access())
        client.announce(f"{self.mirror}/{name}")
        with cache.scratch() as work:
            with client.open(f"{self.mirror}/{name}", {"Accept-Encoding": "identity"}) as response:
                client.save(response, work / name, limits.ARCHIVE_BYTES, decode=False)
            if digest_of(work / name) != f"sha256:{checksum}":
                raise PreflightError(f"{name} from the mirror does not have the checksum of Helm's release")
            with tarfile.open(work / name) as archive:
                program = archive.extractfile(f"{this_platform()}/helm")
                assert program is not None
                (folder / "helm").write_bytes(program.read())
        (folder / "helm").chmod(0o755)


def _on_path(version: str) -> str | None:
    program = shutil.which("helm")
    if program is None:
        return None
    reported = processes.run([program, "version", "--template", "{{.Version}}"]).stdout.decode(errors="replace")
    return program if reported.strip().removeprefix("v").partition("+")[0] == version else None
