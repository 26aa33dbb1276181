import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from preflight.argocd.releases import find_release
from preflight.fetch.charts.credentials import Login
from preflight.fetch.network import Network
from preflight.model.errors import GapReason, Unchecked
from preflight.model.progress import Progress
from preflight.programs import downloads
from preflight.programs.choice import Programs
from preflight.programs.downloads import CHANNEL_VARIABLE
from preflight.programs.needs import API_SERVER, ETCD, HELM, KUSTOMIZE, Given
from tests.action.manual import ROOT
from tests.harness.processes import no_network
from tests.programs.channel import Channel, script, write_program
from tests.servers.web import Reply, WebServer

RELEASE = find_release("3.4.3")
ASK_FOR_HELM = """
import sys
from preflight.argocd.releases import find_release
from preflight.programs.choice import Programs
print(Programs().helm(find_release("3.4.3")).version, "rattler" in sys.modules)
"""


class Announcements(Progress):
    def __init__(self):
        self.lines = []

    def announce(self, message):
        self.lines.append(message)


def packages_fetched(web):
    return [path.rpartition("/")[2] for path in web.paths if path.endswith(".tar.bz2")]


def another_run():
    done = subprocess.run([sys.executable, "-c", ASK_FOR_HELM], cwd=ROOT, capture_output=True, text=True)
    return done.stdout.strip() or done.stderr


@pytest.mark.parametrize(
    ("release", "helm", "kustomize"),
    [
        ("2.9.1", "3.12.1", "5.2.1"),
        ("2.10.9", "3.14.3", "5.2.1"),
        ("2.11.0", "3.14.3", "5.2.1"),
        ("2.14", "3.16.3", "5.4.3"),
        ("3.2", "3.18.4", "5.7.0"),
        ("3.3.0", "3.19.4", "5.8.0"),
        ("3.4.3", "3.19.4", "5.8.1"),
        ("3.6", "4.2.1", "5.8.1"),
    ],
)
def test_what_a_release_bundles(release, helm, kustomize):
    assert (find_release(release).helm, find_release(release).kustomize) == (helm, kustomize)


def test_another_patch_on_path_fits_and_the_channel_is_not_asked(channel, on_path, web):
    channel.publish(HELM, "3.19.4")
    path = write_program(on_path, HELM, "3.19.0")
    programs = Programs()
    assert (programs.helm(RELEASE), programs.notices, web.log) == ((path, "3.19.0"), [], [])


def test_a_program_is_announced_and_fetched_once(channel, on_path, web):
    channel.publish(HELM, "3.18.5", "3.19.0", "3.19.5", "4.0.0")
    write_program(on_path, HELM, "3.17.0")
    heard = Announcements()
    programs = Programs(network=Network(allowed_hosts=["charts.example.com"], progress=heard))
    helm = programs.helm(RELEASE)
    assert (helm.version, programs.notices) == ("3.19.5", [])
    assert heard.lines[-1] == f"fetching Helm 3.19.5 (1 MB) from {web.url}"
    assert subprocess.check_output([helm.path]) == b"v3.19.5\n"
    web.log.clear()
    assert (another_run(), web.log) == ("3.19.5 False", [])


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [("1.26", "1.25.3"), ("1.27.9", "1.29.4"), ("v1.33.3-gke.100", "1.33.4"), ("1.40", "1.34.3"), (None, "1.34.3")],
)
def test_the_nearest_build_is_taken_with_a_notice_if_it_is_not_the_same(channel, wanted, chosen):
    channel.publish(API_SERVER, "1.25.3", "1.29.4", "1.33.0", "1.33.4", "1.34.3")
    programs = Programs()
    assert programs.api_server(wanted).version == chosen
    expected = [f"the cluster runs Kubernetes {wanted}, but objects were sent to kube-apiserver {chosen}"]
    is_same = wanted is None or "1.33" in wanted
    assert [notice.partition(", so")[0] for notice in programs.notices] == ([] if is_same else expected)


def test_the_newest_server_is_not_one_that_was_fetched_for_an_older_cluster(channel, web):
    channel.publish(API_SERVER, "1.31.4", "1.34.3")
    assert [Programs().api_server(wanted).version for wanted in ("1.31", None, None)] == ["1.31.4", "1.34.3", "1.34.3"]
    assert len(packages_fetched(web)) == 2


def test_with_no_nearer_build_nothing_is_fetched_and_the_channel_is_asked_weekly(channel, on_path, web, monkeypatch):
    channel.publish(HELM, "3.17.1", "3.18.5", "4.0.0")
    write_program(on_path, HELM, "3.18.0")
    programs = Programs()
    assert (programs.helm(RELEASE).version, packages_fetched(web)) == ("3.18.0", [])
    assert "bundles Helm 3.19.4, but charts were rendered with Helm 3.18.0" in programs.notices[0]
    channel.publish(HELM, "3.19.0")
    web.log.clear()
    assert (another_run(), web.log) == ("3.18.0 False", [])
    monkeypatch.setattr(downloads, "_LISTING_SECONDS", 0)
    assert Programs().helm(RELEASE).version == "3.19.0"


def test_an_empty_channel_is_asked_again(channel):
    with pytest.raises(Unchecked, match="has none for this platform"):
        Programs().etcd()
    channel.publish(ETCD, "3.4.16")
    assert Programs().etcd().version == "3.4.16"


def test_offline_uses_the_nearest_at_hand(channel, on_path, web):
    channel.publish(KUSTOMIZE, "5.4.3", "5.7.1", "5.8.1")
    write_program(on_path, KUSTOMIZE, "5.0.0")
    Programs().kustomize(find_release("3.2"))
    web.log.clear()
    programs = Programs(network=Network(offline=True))
    assert (programs.kustomize(RELEASE).version, web.log) == ("5.7.1", [])
    assert "--offline" in programs.notices[0]
    with pytest.raises(Unchecked, match="--etcd") as raised:
        programs.etcd()
    assert raised.value.reason is GapReason.PROGRAM_MISSING


def test_a_flag_wins_whatever_its_version(channel, on_path, tmp_path, web):
    write_program(on_path, KUSTOMIZE, "5.8.1")
    programs = Programs(Given(kustomize=write_program(tmp_path, KUSTOMIZE, "5.4.3")))
    assert (programs.kustomize(RELEASE).version, web.log) == ("5.4.3", [])
    assert "bundles Kustomize 5.8.1, but kustomizations were built with Kustomize 5.4.3" in programs.notices[0]


def test_one_helm_from_the_flag_and_the_other_from_path(channel, on_path, tmp_path):
    write_program(on_path, HELM, "3.19.0")
    programs = Programs(Given(helm=(write_program(tmp_path, HELM, "4.2.0"),)))
    assert [programs.helm(find_release(name)).version for name in ("3.4", "3.5")] == ["3.19.0", "4.2.0"]


def test_kubebuilder_assets(channel, tmp_path, monkeypatch, web):
    paths = [write_program(tmp_path, API_SERVER, "1.33.0"), write_program(tmp_path, ETCD, "3.6.4")]
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(tmp_path))
    programs = Programs()
    assert [programs.api_server("1.33").path, programs.etcd().path] == paths
    assert (programs.api_server(None).path, programs.notices, web.log) == (paths[0], [], [])


def test_one_on_path_that_does_not_work_is_passed_over(channel, on_path):
    channel.publish(HELM, "3.19.0")
    path = write_program(on_path, HELM, "none")
    assert Programs().helm(RELEASE).version == "3.19.0"
    with pytest.raises(Unchecked, match="prints no version"):
        Programs(Given(helm=(path,))).helm(RELEASE)


@pytest.mark.parametrize(("padding", "starts"), [(9_000_000, 1), (0, 2)], ids=["binary", "shim"])
def test_a_binary_is_asked_for_its_version_once_until_it_changes(on_path, tmp_path, padding, starts):
    write_program(on_path, HELM, "3.19.0", tmp_path / "log", padding)
    assert Programs().helm(RELEASE) == Programs().helm(RELEASE)
    assert (tmp_path / "log").read_text().count("started") == starts
    write_program(on_path, HELM, "3.19.1", tmp_path / "log", padding)
    assert Programs().helm(RELEASE).version == "3.19.1"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("changed", "does not have the checksum"),
        ("gone", "answered 404"),
        ("empty", "holds no helm"),
        ("mute", "prints no version"),
        ("down", "cannot read"),
    ],
)
def test_a_failed_fetch_leaves_the_nearest_at_hand_or_a_gap(channel, on_path, web, fault, cause):
    archive = channel.publish(
        HELM, "3.19.0", files={"empty": {"bin/helm": None}, "mute": {"bin/helm": "#!/bin/sh"}}.get(fault)
    )
    if fault == "changed":
        archive.write_bytes(archive.read_bytes() + b"\0")
    elif fault == "gone":
        archive.unlink()
    elif fault == "down":
        web.intercept = lambda _: Reply(403)
    with pytest.raises(Unchecked, match=cause) as raised:
        Programs().helm(RELEASE)
    assert raised.value.reason is GapReason.PROGRAM_MISSING
    write_program(on_path, HELM, "3.16.0")
    programs = Programs()
    assert programs.helm(RELEASE).version == "3.16.0"
    assert cause in programs.notices[0]


@pytest.mark.slow
def test_a_silent_channel_is_given_up(channel, web):
    web.intercept = web.stall
    with pytest.raises(Unchecked, match=web.host):
        Programs(network=Network(seconds=0.1)).helm(RELEASE)


def test_no_script_of_a_package_is_run(channel, tmp_path):
    hook = script(HELM, "", log=tmp_path / "log")
    channel.publish(HELM, "3.19.0", files={f"bin/.kubernetes-helm-{when}-link.sh": hook for when in ("pre", "post")})
    helm = Path(Programs().helm(RELEASE).path)
    assert (list(helm.parent.iterdir()), (tmp_path / "log").exists()) == ([helm], False)


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.chmod(0o644), lambda path: path.write_text(script(HELM, "3.19.9"))],
    ids=["removed", "not-executable", "same-size"],
)
def test_a_damaged_program_is_noticed_and_fetched_again(channel, damage):
    channel.publish(HELM, "3.19.0")
    damage(Path(Programs().helm(RELEASE).path))
    with pytest.raises(Unchecked):
        Programs(network=Network(offline=True)).helm(RELEASE)
    heard = Announcements()
    assert subprocess.check_output([Programs(network=Network(progress=heard)).helm(RELEASE).path]) == b"v3.19.0\n"
    assert "damaged" in heard.lines[0]


@pytest.mark.slow
def test_runs_side_by_side_fetch_one_copy(channel, web):
    channel.publish(HELM, "3.19.0")
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: another_run().split()[0], range(3)))
    assert (answers, len(packages_fetched(web))) == (["3.19.0"] * 3, 1)


def test_a_mirror_in_a_folder(on_path, tmp_path, monkeypatch):
    Channel(tmp_path / "a mirror").publish(ETCD, "3.3.15", "3.4.16", "3.5.21")
    monkeypatch.setenv(CHANNEL_VARIABLE, (tmp_path / "a mirror").as_uri())
    assert Programs().etcd().version == "3.5.21"


def test_a_mirrors_login_is_sent_and_never_shown(channel, web, monkeypatch):
    channel.publish(HELM, "3.18.0")
    login = Login("me", "hunter2").header
    web.intercept = lambda it: (
        None if login in [it.headers.get(name) for name in ("Authorization", "authorization")] else Reply(401)
    )
    monkeypatch.setenv(CHANNEL_VARIABLE, f"http://me:hunter2@{web.host}")
    heard = Announcements()
    programs = Programs(network=Network(progress=heard))
    assert programs.helm(RELEASE).version == "3.18.0"
    assert "hunter2" not in str([heard.lines, programs.notices])


def test_the_proxy_is_used(channel, web, monkeypatch):
    channel.publish(HELM, "3.19.0")
    with no_network() as variables:
        # `web` takes a proxy's requests too, and nothing listens at this channel's address.
        monkeypatch.setenv(CHANNEL_VARIABLE, variables["http_proxy"])
        for name in variables:
            monkeypatch.setenv(name, "" if name.lower() == "no_proxy" else web.url)
        assert Programs().helm(RELEASE).version == "3.19.0"


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_private_authority_is_trusted_only_if_the_system_does(tmp_path, monkeypatch, variable):
    # OpenSSL's usual config marks the certificate as an authority's, which rattler refuses from a server.
    monkeypatch.setenv("OPENSSL_CONF", os.devnull)
    with WebServer(tmp_path / "web", tls=True) as web:
        Channel(web.folder).publish(HELM, "3.19.0")
        monkeypatch.setenv("PATH", os.devnull)
        monkeypatch.setenv(CHANNEL_VARIABLE, web.url)
        assert "cannot read" in another_run()
        monkeypatch.setenv(variable, str(web.certificate.parent if variable.endswith("DIR") else web.certificate))
        assert another_run() == "3.19.0 True"


@pytest.mark.network
@pytest.mark.slow
def test_the_real_download(on_path, monkeypatch):
    monkeypatch.delenv(CHANNEL_VARIABLE)
    programs = Programs()
    found = [programs.helm(RELEASE), programs.kustomize(RELEASE), programs.api_server("1.33"), programs.etcd()]
    assert programs.notices == []
    for program, argument in zip(found, ("version", "version", "--version", "--version"), strict=True):
        assert program.version.encode() in subprocess.check_output([program.path, argument])
