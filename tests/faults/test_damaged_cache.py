"""Whatever happens to the cache's files, a check says what it says with an empty cache."""

import os
import shutil
import time

import pytest

from preflight.system import cache
from tests.builders import CONFIG_MAP, REPO_URL, application, chart_yaml, write
from tests.command import preflight
from tests.servers.content import GitRepository, index, tarball


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def zero(file):
    """As after a power cut: the size and the time are right."""
    before = file.stat()
    file.write_bytes(bytes(before.st_size))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def turn_into_folder(file):
    file.unlink()
    file.mkdir()


DAMAGE = [truncate, zero, os.unlink, turn_into_folder]


def fill(folder):
    write(folder, {"a/values.yaml": "a: 1\n"})
    (folder / "link").symlink_to("a")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_blob_is_absent_and_can_be_written_again(damage):
    cache.write_blob("kind", "name", b"x" * 500)
    damage(*(cache.root() / "kind").iterdir())
    assert cache.read_blob("kind", "name") is None
    cache.write_blob("kind", "name", b"")
    assert cache.read_blob("kind", "name") == b""


@pytest.mark.parametrize("damage", [*DAMAGE, lambda file: file.with_name("extra.yaml").touch()])
def test_a_damaged_folder_is_filled_again(damage):
    folder = cache.folder("kind", "name", fill)
    time.sleep(0.02)
    damage(folder / "a/values.yaml")
    assert cache.find("kind", "name") is None
    assert [file.read_text() for file in (cache.folder("kind", "name", fill) / "link").iterdir()] == ["a: 1\n"]


def test_a_cache_that_ci_restores_with_other_times_is_whole(tmp_path, monkeypatch):
    cache.folder("kind", "name", fill)
    shutil.copytree(cache.root(), tmp_path / "v1", symlinks=True, copy_function=shutil.copy)
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path))
    assert cache.find("kind", "name") == tmp_path / "v1/kind/name"


def test_each_use_marks_an_entry_as_needed():
    cache.folder("kind", "name", fill)
    cache.write_blob("kind", "other", b"data")
    entries = [*cache.root().glob("kind/*"), *cache.root().glob("seals/*")]
    for entry in entries:
        os.utime(entry, (0, 0))
    assert cache.folder("kind", "name", pytest.fail) and cache.read_blob("kind", "other")
    assert [entry.stat().st_mtime > 0 for entry in entries] == [True] * 3


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_no_kind_of_entry_changes_a_verdict(web, tmp_path):
    files = {"c/Chart.yaml": chart_yaml("c", "1.0.0"), "c/templates/a.yaml": CONFIG_MAP}
    (web.folder / "c-1.0.0.tgz").write_bytes(tarball(files))
    index(web.folder)
    GitRepository(web.folder / "other.git").commit({"d/a.yaml": CONFIG_MAP})
    applications = {
        "chart.yaml": application("chart: c\ntargetRevision: 1.0.0", name="chart").replace(REPO_URL, web.url),
        "git.yaml": application("path: d", name="git").replace(REPO_URL, f"{web.url}/other.git"),
    }
    repository = write(tmp_path / "repository", applications)

    def verdicts():
        outcome = preflight("check", repository, "--allow-host", web.host, "--format", "json")
        return outcome.code, [(it["status"], it["objects"]) for it in outcome.json["applications"]]

    assert verdicts() == (0, [("ok", 1)] * 2)
    kinds = [kind for kind in sorted(cache.root().iterdir()) if kind.is_dir()]
    assert {"archives", "charts", "git", "index-validators", "indexes"} <= {kind.name for kind in kinds}
    for kind in kinds:
        for file in filter(os.path.isfile, kind.rglob("*")):
            truncate(file)
        (repository / "README").write_text(kind.name)
        assert verdicts() == (0, [("ok", 1)] * 2), kind.name


def test_a_cache_inside_the_checkout_is_not_the_users(tmp_path, monkeypatch):
    repository = GitRepository(tmp_path)
    repository.commit({"values.yaml": "a: 1\n"})
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path / ".cache"))
    cache.folder("git", "name", lambda folder: write(folder, {"values.yaml": "a: [\n"}))
    assert preflight("check", tmp_path).code == 0
    assert repository.git("status", "--porcelain") == ""
