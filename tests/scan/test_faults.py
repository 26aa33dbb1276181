import json
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from preflight.scan import folder
from tests.harness.processes import wait_for
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files, index, package
from tests.servers.web import Reply, WebServer

pytestmark = pytest.mark.real


def publish(web, version, **values):
    archives = {name: package(web.folder, name, version, text) for name, text in values.items()}
    index(web.folder)
    return archives


def test_a_source_that_is_gone_one_that_stalls_and_a_corrupt_archive(scanner, web, tmp_path):
    gone, sound = GitRepository(tmp_path / "gone"), GitRepository(tmp_path / "sound")
    gone.commit(chart_files("gone", BAD))
    sound.commit(chart_files("sound", GOOD))
    publish(web, "1.0.0", corrupt=BAD, neighbour=BAD)
    with WebServer(tmp_path / "slow") as slow:
        publish(slow, "1.0.0", stalls=BAD)
        scanner.cover(gone.url, sound.url, web.url, slow.url).run()
        before = scanner.charts

        gone.path.rename(tmp_path / "away")
        slow.intercept = slow.stall
        sound.commit(chart_files("sound", BAD))
        archives = publish(web, "2.0.0", corrupt=GOOD, neighbour=GOOD, unborn=GOOD)
        for name in ("corrupt", "unborn"):
            archives[name].write_bytes(archives[name].read_bytes()[:-20])
        finished = scanner.run("--timeout=3", "--strict")
        assert (finished.code, finished.names("broken"), finished.names("fixed")) == (1, ["sound"], ["neighbour"])
        for name, cause in {"gone": "no such folder", "stalls": "no answer", "corrupt": "digest"}.items():
            assert cause in scanner.charts[name]["error"]
            assert scanner.charts[name] | {"error": None} == before[name] | {"stale": True}
        assert (scanner.verdicts["unborn"], scanner.charts["unborn"]["stale"]) == (None, False)

        (tmp_path / "away").rename(gone.path)
        slow.intercept = lambda request: None
        for name in ("corrupt", "unborn"):
            package(web.folder, name, "2.0.0", GOOD)
        finished = scanner.run("--strict")
    assert (finished.code, finished.names("broken"), finished.names("fixed")) == (0, [], ["corrupt"])
    assert not any(chart["stale"] for chart in scanner.rows)


def test_an_archive_that_has_no_digest_and_is_no_archive(scanner, web):
    entries = {name: [{"version": "1.0.0", "urls": [f"{name}-1.0.0.tgz"]}] for name in "ab"}
    (web.folder / "index.yaml").write_text(json.dumps({"entries": entries}))
    (web.folder / "a-1.0.0.tgz").write_text("<html>")
    package(web.folder, "b", "1.0.0")
    assert "not a usable chart archive" in scanner.cover(web.url).run().out
    assert scanner.verdicts == {"a": None, "b": True}


def test_nothing_reached_is_exit_2(scanner, tmp_path):
    finished = scanner.cover((tmp_path / "gone").as_uri()).run()
    assert (finished.code, finished.err) == (2, "preflight: no chart could be checked\n")


def test_offline_takes_the_last_results(scanner, web):
    publish(web, "1.0.0", a=BAD)
    scanner.cover(web.url).run()
    stored, asked = scanner.stored, len(web.log)
    scanner.run("--offline")
    assert (scanner.stored, len(web.log)) == (stored, asked)


def test_the_limit_for_a_host(scanner, web):
    publish(web, "1.0.0", **dict.fromkeys("abcdefgh", GOOD))
    busy, counts, together = [], [], threading.Barrier(2)

    def count(request):
        busy.append(request)
        counts.append(len(busy))
        if request.path.endswith(".tgz"):
            together.wait(30)
            time.sleep(0.05)
        busy.remove(request)

    web.intercept = count
    scanner.cover(web.url).run("--per-host=2")
    assert (max(counts), all(scanner.verdicts.values())) == (2, True)


def test_downloads_that_stall_are_given_up(scanner, web):
    publish(web, "1.0.0", **dict.fromkeys("abcdefgh", GOOD))
    asked = set()
    web.intercept = lambda request: asked.add(request.path) or web.stall(request) if ".tgz" in request.path else None
    scanner.cover(web.url).run("--per-host=1", "--timeout=1")
    assert (len(asked), set(scanner.verdicts.values())) == (3, {None})


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_loses_nothing_and_resumes(scanner, web, tmp_path, how):
    with WebServer(tmp_path / "git") as git:
        repository = GitRepository(git.folder / "charts.git")
        repository.commit(chart_files("git", GOOD))
        publish(web, "1.0.0", a=GOOD, z=GOOD)
        scanner.cover(web.url, f"{git.url}/charts.git").run()
        before = scanner.stored

        # Large enough for worker processes to start.
        repository.commit(chart_files("git", BAD + f"# {'x' * 400_000}\n"))
        publish(web, "2.0.0", a=BAD, z=BAD)
        web.intercept = lambda request: web.stall(request) if request.path.startswith("/z-") else None
        journal = scanner.out / ".journal"
        with scanner.start("--jobs=2", "--timeout=300") as process:
            try:
                marks = ('"charts": [', '"a/values.yaml"')
                wait_for(lambda: journal.exists() and all(mark in journal.read_text() for mark in marks), "results")
                assert "another scan" in scanner.run().err
                tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
                children = [pid for task in tasks for pid in task.read_text().split()]
                process.send_signal(how)
                process.wait(20)
            finally:
                process.kill()
        assert children
        wait_for(lambda: not any(map(is_running, children)), "the end of the workers")
        assert scanner.stored == before

        with journal.open("a") as stream:
            stream.write('\n{"basis": "half a li')
        web.intercept = lambda request: Reply(404) if request.path.startswith("/a-") else None
        finished = scanner.run()
    assert sorted(finished.names("broken")) == ["a", "git", "z"]
    assert "charts.git at" not in finished.err
    assert not journal.exists()


def test_a_run_that_dies_between_the_site_and_the_results(scanner, repository, monkeypatch):
    first = repository.commit(chart_files("a", GOOD))
    scanner.cover(repository.url).run()
    (page,) = scanner.out.glob("chart/*")
    good_page, stored = page.read_text(), scanner.stored
    repository.commit(chart_files("a", BAD))

    def disk_is_full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_results", disk_is_full)
        assert "No space left" in scanner.run().err
    assert scanner.stored == stored
    repository.git("reset", "--hard", first)
    scanner.run()
    assert page.read_text() == good_page


def test_the_totals_count_sources_that_were_never_read(scanner, repository, tmp_path):
    repository.commit(chart_files("sound", GOOD))
    scanner.cover(repository.url, (tmp_path / "gone").as_uri(), (tmp_path / "lost").as_uri())
    for form in ("text", "markdown"):
        assert "0 unchecked. 2 of 3 sources could not be read." in scanner.run(f"--format={form}").out
    assert "2 of 3 sources could not be read." in (scanner.out / "index.html").read_text()
    assert "could not be read" not in scanner.cover(repository.url).run("--format=text").out


@pytest.mark.parametrize("name", ["index.html", "site.css", "site.js"])
def test_a_file_of_the_users_own_is_not_replaced(scanner, repository, name):
    repository.commit(chart_files("sound", GOOD))
    scanner.out.mkdir()
    (scanner.out / name).write_text("mine")
    finished = scanner.cover(repository.url).run("--format=text")
    assert finished.code == 2
    assert f"would replace its {name}" in finished.err
    assert {file.name: file.read_text() for file in scanner.out.iterdir()} == {name: "mine"}

    (scanner.out / name).rename(scanner.out / ".mine.partial")
    assert scanner.run().code == 0
    (scanner.out / "results.json").unlink()
    assert scanner.run().code == 0
    assert (scanner.out / ".mine.partial").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are UTF-8 in any locale")
def test_a_name_that_the_locale_cannot_spell_costs_only_its_source(scanner, repository, tmp_path, monkeypatch):
    repository.commit(chart_files("sound", GOOD))
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    with scanner.cover(repository.url, f"file://{tmp_path}/café").start() as process:
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, scanner.verdicts) == (0, {"sound": True})
    assert b"set a UTF-8 locale" in scanner.stored
