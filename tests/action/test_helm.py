import hashlib
from pathlib import Path

import pytest

from preflight.action import helm
from preflight.argocd import releases
from preflight.fetch.network import Network
from tests.servers.content import tarball

ARCHIVE = tarball({f"{helm.this_platform()}/helm": "the program"})


@pytest.fixture
def installer(github, monkeypatch, tmp_path):
    (github.web.folder / f"helm-v3.0.0-{helm.this_platform()}.tar.gz").write_bytes(ARCHIVE)
    monkeypatch.setitem(helm.CHECKSUMS, "3.0.0", {helm.this_platform(): hashlib.sha256(ARCHIVE).hexdigest()})
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    return lambda: helm.HelmInstaller(github.web.url, Network())


def test_every_bundled_helm_has_checksums_for_linux():
    for version, _ in releases._BUNDLED.values():
        assert {"linux-amd64", "linux-arm64"} <= set(helm.CHECKSUMS[version])


def test_is_downloaded_once_and_can_be_run(installer, github):
    program = Path(installer()("3.0.0"))
    assert (program.read_text(), program.stat().st_mode & 0o100) == ("the program", 0o100)
    assert installer()("3.0.0") == str(program)
    assert len(github.web.log) == 1


def test_another_archive_is_an_error(installer):
    helm.CHECKSUMS["3.0.0"][helm.this_platform()] = "0" * 64
    install = installer()
    assert install("3.0.0") is None
    assert "does not have the checksum" in install.errors[0]


def test_no_helm_at_all_is_an_error(installer):
    install = installer()
    assert install("3.19.4") is None
    assert "answered 404" in install.errors[0]


@pytest.mark.real
def test_the_runners_helm_serves_when_it_is_the_right_one_or_the_mirror_fails(installer, helm_on_path, github):
    install = installer()
    assert install("3.19.0").endswith("/bin/helm")
    assert github.web.log == []
    assert install("3.19.4") is None
    assert (len(install.notices), install.errors) == (1, [])
