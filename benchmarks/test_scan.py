"""`preflight scan`: a second run, and the growth from 500 charts to 5,000."""

import time

import pytest

from benchmarks.charts import PROMETHEUS
from tests.scan.browser import chromium
from tests.scan.corpus import Scanner
from tests.servers.content import FAILING_VALUES, PASSING_VALUES, GitRepository, chart_files, index, package
from tests.servers.web import WebServer

SETTINGS = "".join(f"# What part {n} does.\npart{n}:\n  enabled: true\n  port: {8000 + n}\n" for n in range(50))


def values(number):
    """Each file is different, and one in eight fails, which is about the share among public charts."""
    return f"number: {number}\n{SETTINGS}{PASSING_VALUES if number % 8 else FAILING_VALUES}"


def in_git(folder, count, web):
    repository = GitRepository(folder / "charts")
    repository.commit({k: v for n in range(count) for k, v in chart_files(f"chart-{n}", values(n)).items()})
    return repository.url


def in_a_chart_repository(folder, count, web):
    for number in range(count):
        package(web.folder / folder.name, f"chart-{number}", "1.0.0", values(number))
    index(web.folder / folder.name)
    return f"{web.url}/{folder.name}"


def command(scanner, out):
    """Without stderr, where each of 5,000 fetches is announced."""
    return ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", "preflight", "scan", scanner.corpus, "--out", out]


def test_a_second_scan_is_five_times_as_fast(race, public_repo, programs_at_hand, tmp_path):
    repository = GitRepository(public_repo(*PROMETHEUS))
    repository.git("add", "--all", "--force")
    repository.commit({})
    scanner = Scanner(tmp_path).cover({"url": repository.url, "paths": ["charts/prometheus-[a-j]*"]})
    scanner.run()
    # A relative folder is in the run's own scratch folder, and so starts empty.
    cost = race(2, first=command(scanner, "out"), second=command(scanner, scanner.out))
    assert sum(row["behaviour"]["sync"]["ok"] is True for row in scanner.rows) >= 10
    assert cost["first"].seconds >= 5 * cost["second"].seconds


@pytest.mark.parametrize("publish", [in_git, in_a_chart_repository])
def test_5000_charts_cost_at_most_twelve_times_500(race, tmp_path, publish):
    with WebServer(tmp_path / "web") as web:
        commands = {}
        for name, count in {"small": 500, "large": 5000}.items():
            (tmp_path / name).mkdir()
            scanner = Scanner(tmp_path / name).cover(publish(tmp_path / name, count, web))
            # One process, so that its peak memory is all there is.
            commands[name] = [*command(scanner, scanner.out), "--jobs=1"]
        cost = race(1, **commands)
    assert (len(scanner.rows), sum(bool(row["fix"]) for row in scanner.rows)) == (5000, 625)
    assert cost["large"].seconds <= 12 * cost["small"].seconds
    assert cost["large"].megabytes < 500

    with chromium() as browser:
        start = time.perf_counter()
        browser.get((scanner.out / "index.html").as_uri())
        assert browser.find_element("id", "count").text == "5000 of 5000"
        opened = time.perf_counter()
        browser.find_element("css selector", "#charts th button").click()
        browser.find_element("name", "search").send_keys("chart-4999")
        assert browser.find_element("id", "count").text == "1 of 5000"
        searched = time.perf_counter()
    print(f"site: opens in {opened - start:.2f} s; a sort and a search of ten keys take {searched - opened:.2f} s")
    assert searched - start < cost["small"].seconds
