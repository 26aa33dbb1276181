import hashlib

import pytest

from preflight.argocd import releases
from preflight.model.errors import PreflightError, Unchecked
from preflight.programs import downloads
from preflight.programs.choice import Programs
from preflight.programs.installed import PLATFORM
from preflight.programs.needs import HELM, Given
from tests.programs.channel import script, write_program
from tests.servers.content import tarball

RELEASE = releases.find_release("3.4.3")
ARCHIVE = tarball({f"{PLATFORM}/helm": script(HELM, "3.19.4")})


@pytest.fixture
def mirrored(web, channel):
    return lambda: Programs(Given(helm_mirror=f"{web.url}/"))


@pytest.fixture
def archive(web):
    (web.folder / f"helm-v3.19.4-{PLATFORM}.tar.gz").write_bytes(ARCHIVE)


def test_every_bundled_helm_has_checksums_for_linux():
    assert {helm for helm, _ in releases._BUNDLED.values()} == set(downloads.helm_checksums())
    assert all({"linux-amd64", "linux-arm64"} <= set(sums) for sums in downloads.helm_checksums().values())


def test_the_very_version_is_downloaded_once(mirrored, archive, web, on_path, monkeypatch):
    monkeypatch.setattr(
        downloads, "helm_checksums", lambda: {"3.19.4": {PLATFORM: hashlib.sha256(ARCHIVE).hexdigest()}}
    )
    write_program(on_path, HELM, "3.19.0")
    assert ([mirrored().helm(RELEASE).version for _ in range(2)], len(web.log)) == (["3.19.4"] * 2, 1)


def test_the_very_version_on_path_is_not_downloaded(mirrored, web, on_path):
    path = write_program(on_path, HELM, "3.19.4")
    assert (mirrored().helm(RELEASE).path, web.log) == (path, [])


def test_another_archive_is_an_error_whatever_is_at_hand(mirrored, archive, on_path):
    write_program(on_path, HELM, "3.19.0")
    with pytest.raises(PreflightError, match="does not have the checksum") as raised:
        mirrored().helm(RELEASE)
    assert not isinstance(raised.value, Unchecked)


def test_the_channel_serves_when_the_mirror_fails(mirrored, channel):
    channel.publish(HELM, "3.19.0")
    programs = mirrored()
    assert programs.helm(RELEASE).version == "3.19.0"
    assert ["answered 404" in notice for notice in programs.notices] == [True]
