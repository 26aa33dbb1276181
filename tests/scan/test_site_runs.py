"""What the site says from run to run, in Chromium."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from preflight.scan import folder
from tests.scan import released
from tests.scan.browser import one, phone, texts, until
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files

pytestmark = pytest.mark.real


@pytest.fixture
def scan_on(scanner, monkeypatch):
    """Scans on a day of March 2030."""

    def scan(day):
        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime(2030, 3, day, 3, 23, tzinfo=UTC)

        monkeypatch.setattr(folder, "datetime", Clock)
        return scanner.run()

    return scan


@pytest.fixture
def visit(browser, scanner):
    def visit(pattern):
        browser.get(next(scanner.out.glob(pattern)).as_uri())
        until(browser, lambda: browser.find_elements("css selector", "h1"))
        return browser

    yield visit
    assert browser.get_log("browser") == []


def charts(names, values):
    return {path: text for name in names for path, text in chart_files(name, values).items()}


def test_the_latest_changes_are_those_of_the_last_run(scanner, repository, scan_on, visit):
    many = [f"chart-{number}" for number in range(13)]
    repository.commit(charts([*many, "goes"], GOOD) | charts(["heals"], BAD))
    scanner.cover(repository.url)
    scan_on(1)
    assert "first run" in one(visit("index.html"), "#latest").text

    repository.commit(charts(many, BAD) | charts(["heals"], GOOD) | dict.fromkeys(chart_files("goes", "")))
    scan_on(2)
    page = visit("index.html")
    assert one(page, "#latest p").text == "Since the run of 2030-03-01: 13 broken, 1 fixed, 1 removed."
    assert texts(page, "#latest .badge") == ["broken"] * 13 + ["fixed", "removed"]
    box, last = one(page, "#latest").rect, one(page, "#latest li:last-child").rect
    assert last["y"] + last["height"] <= box["y"] + box["height"] + 1

    for day in (2, 3):
        scan_on(day)
        page = visit("index.html")
        assert one(page, "#latest").text == "Since the run of 2030-03-02: 0 broken, 0 fixed, 0 removed."
        one(page, "#older summary").click()
        assert texts(page, "#older details summary") == ["2030-03-02 at 03:23: 13 broken, 1 fixed, 1 removed"]
        assert not one(page, "#changes details a").is_displayed()


def test_a_page_says_when_its_chart_was_scanned(scanner, repository, scan_on, visit, tmp_path):
    gone = GitRepository(tmp_path / "gone")
    gone.commit(chart_files("lost", BAD))
    repository.commit(chart_files("web", GOOD))
    scanner.cover(repository.url, gone.url)
    scan_on(1)
    scan_on(2)
    shutil.rmtree(gone.path)
    scan_on(3)
    scan_on(4)
    assert one(visit("chart/lost-*"), "#scanned").text == "Last scanned on 2030-03-02."
    page = visit("chart/web-*")
    assert one(page, "#scanned").text == "Scanned on 2030-03-04."
    assert "Only the version above was scanned" in one(page, "#versions").text


def test_an_address_outlasts_the_ref(scanner, repository, visit):
    first = repository.commit(chart_files("web", GOOD, "1.0.0"))
    second = repository.commit(chart_files("web", BAD, "2.0.0"))
    scanner.cover({"url": repository.url, "ref": first}).run()
    page = visit("chart/*")
    scanner.cover({"url": repository.url, "ref": second}).run()
    page.refresh()
    assert one(page, "h1").text == "web 2.0.0 fails"
    assert len(list(scanner.out.glob("chart/*"))) == 1


def test_the_addresses_of_the_first_release_still_lead_to_their_charts(scanner, visit, tmp_path, monkeypatch):
    released.serve(tmp_path, monkeypatch)
    shutil.copytree(released.FOLDER, scanner.out)
    published = json.loads((released.FOLDER / "pages.json").read_text())
    scanner.cover(*released.SOURCES).run(*released.FLAGS)
    assert {name: visit(f"chart/{name}").title.removesuffix(" under Argo CD") for name in published} == published

    # The nightly run keeps only the two JSON files.
    shutil.rmtree(scanner.out / "chart")
    scanner.cover(*(source | {"ref": "v3"} for source in released.SOURCES[:3])).run(*released.FLAGS)
    for name, title in published.items():
        assert one(visit(f"chart/{name}"), "h1").text == f"{title.split()[0]} 3.0.0 ok"


def test_namesakes_in_one_source_show_their_folders(scanner, repository, visit):
    old = {path.replace("charts/", "attic/"): text for path, text in chart_files("web", BAD).items()}
    repository.commit(chart_files("web", GOOD) | old)
    scanner.cover(repository.url).run()
    page = visit("index.html")
    with phone(page):
        failing, passing = texts(page, "#charts tbody tr")
        assert ("in attic/web" in failing, "in charts/web" in passing) == (True, True)
    one(page, "[name=search]").send_keys("attic")
    assert texts(page, "#charts .badge") == ["fails"]


def test_the_cause_stands_under_its_own_keys(scanner, repository, visit):
    filler = "".join(f"  key{number}: 1\n" for number in range(5))
    example = "  extra: []\n  # - apiVersion: v1\n  #   kind: Secret\n  #   metadata:\n"
    repository.commit(chart_files("web", f"grafana:\n{filler}{example}alertmanager:\n{filler}"))
    repository.commit(chart_files("db", f"alertmanager:\n{filler}grafana:\n{filler}{example}"))
    scanner.cover(repository.url).run()
    for name in ("web", "db"):
        page = visit(f"chart/{name}-*")
        assert texts(page, ".excerpt span")[:3] == ["grafana:", "  extra: []", "  # - apiVersion: v1"]
        assert texts(page, ".excerpt mark") == ["apiVersion:", "kind:", "metadata:"]


def test_versions_from_a_release_branch_are_listed(scanner, repository, visit):
    for version in ("4.14.2", "4.14.3"):
        repository.commit(chart_files("web", GOOD, version))
    repository.git("switch", "--create", "release")
    repository.commit(chart_files("web", BAD, "4.14.4"))
    repository.git("tag", "helm-chart-4.14.4")
    repository.git("switch", "main")
    repository.commit(chart_files("web", GOOD, "4.15.0"))
    scanner.cover(repository.url).run("--releases=3")
    page = visit("chart/*")
    assert texts(page, "summary") == ["4.14.4 fails", "4.14.3 ok"]
    assert "Only 3 versions were scanned" in one(page, "#versions").text
