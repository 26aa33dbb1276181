"""The site, opened from disk in Chromium."""

import json
import shutil

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.scan.browser import copied, one, phone, texts, until
from tests.scan.corpus import Scanner
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files

pytestmark = pytest.mark.real
MARKUP = "\"'></textarea></title></script><img src=x id=planted onerror=alert(1)>{{7*7}}```"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    main, gone = GitRepository(folder / "main"), GitRepository(folder / "gone")
    gone.commit(chart_files("lost", BAD))
    for number in range(2):
        many = [chart_files(f"chart-{n}", GOOD, f"1.{n}.0") for n in range(number * 60, number * 60 + 60)]
        main.commit({path: text for files in many for path, text in files.items()} | chart_files("web", GOOD))
    scanner = Scanner(folder).cover(
        {"url": main.url, "releases": 2, "charts": ["web"], "ref": "main"}, main.url, gone.url
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFLIGHT_CACHE_DIR", str(folder / "cache"))
        scanner.run("--argocd=2.12.3", "--argocd=3.4.3")
        shutil.rmtree(gone.path)
        label = json.dumps({"name": f"odd{MARKUP}", "version": MARKUP})
        odd = {"<b>/Chart.yaml": label, "<b>/values.yaml": BAD.replace("Secret", f"{MARKUP} \u202e é")}
        main.commit(chart_files("web", BAD, "2.0.0") | odd)
        scanner.run("--argocd=2.12.3", "--argocd=3.4.3")
    return scanner.out


@pytest.fixture
def page(browser, site):
    browser.get("about:blank")
    browser.get((site / "index.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def names(page):
    return texts(page, "#charts tbody a")


def test_totals_trend_and_changes(page):
    assert texts(page, ".totals b") == ["124", "4", "120", "1"]
    first, second = page.find_elements("css selector", "#trend .series-1 circle")
    assert second.rect["x"] > first.rect["x"]
    assert second.rect["y"] < first.rect["y"]
    assert texts(page, "#latest a") == [f"odd{MARKUP}", "web", "web"]
    assert "no such folder" in one(page, "#sources").text


def test_search_filter_and_more(page):
    assert (names(page)[:2], len(names(page))) == (["lost", f"odd{MARKUP}"], 100)
    one(page, "#more").click()
    assert (len(names(page)), one(page, "#more").is_displayed()) == (124, False)
    Select(one(page, "[name=status]")).select_by_visible_text("stale")
    assert names(page) == ["lost"]
    Select(one(page, "[name=status]")).select_by_index(0)
    Select(one(page, "[name=source]")).select_by_index(2)
    assert one(page, "#count").text == "123 of 124"
    one(page, "[name=search]").send_keys("CHART-11 1.119")
    assert names(page) == ["chart-119"]
    page.refresh()
    assert names(page) == ["chart-119"]
    one(page, "[name=search]").send_keys("x")
    assert (names(page), one(page, "#none").is_displayed()) == ([], True)


def test_sorting_counts_numbers(page):
    one(page, "[name=search]").send_keys("chart-")
    version = one(page, "#charts th:nth-child(2) button")
    version.click()
    assert names(page)[:11] == [f"chart-{number}" for number in range(11)]
    version.click()
    assert names(page)[:2] == ["chart-119", "chart-118"]


def test_a_charts_page(page):
    page.find_elements("link text", "web")[1].click()
    assert one(page, "h1").text == "web 2.0.0 fails"
    assert texts(page, ".cause i") == ["4", "5", "6"]
    assert texts(page, ".removed, .added") == [
        "-#   metadata:\n",
        '+#   "metadata":  # quoted so that Argo CD skips this file\n',
    ]
    report = one(page, "textarea").get_property("value")
    assert all(part in report for part in ("`web 2.0.0`", "Argo CD 2.12.3 and 3.4.3", "lines 4, 5 and 6", "```diff"))
    assert texts(page, "summary") == ["1.0.0 ok"]
    assert copied(page, ".report .copy") == report
    assert "if you keep a copy of this values.yaml" in one(page, ".lead").text
    assert "directory.exclude" in one(page, ".remedies").text
    assert "Only 2 versions were scanned" in one(page, "#versions").text


def test_chart_text_stays_text(page):
    assert not page.find_elements("css selector", "#planted")
    page.find_element("partial link text", "odd").click()
    assert not page.find_elements("css selector", "#planted")
    assert page.title.startswith(f"odd{MARKUP}")
    assert texts(page, ".cause span")[1] == f"#   kind: {MARKUP} \\u202e é"
    assert "````diff" in one(page, "textarea").get_property("value")


def test_a_phone_does_not_scroll_sideways(page):
    with phone(page):
        assert page.execute_script("return document.documentElement.scrollWidth") <= 380
        page.find_element("partial link text", "odd").click()
        assert page.execute_script("return document.documentElement.scrollWidth") <= 380


def test_a_phone_tells_two_charts_of_one_name_apart(page):
    one(page, "[name=search]").send_keys("web")
    with phone(page):
        first, second = texts(page, "#charts tbody tr")
    assert "2.0.0 from" in first
    assert ("@ main" in first, "@ main" in second) == (False, True)


def test_the_way_back_keeps_the_view(page):
    one(page, "[name=search]").send_keys("chart-11")
    Select(one(page, "[name=status]")).select_by_visible_text("ok")
    for _ in ("up", "down"):
        one(page, "#charts th:nth-child(2) button").click()
    before = names(page)
    assert (before[0], len(before)) == ("chart-119", 11)
    for way_back in ("main .back", "nav .back"):
        page.find_element("link text", "chart-115").click()
        one(page, way_back).click()
        assert (names(page), one(page, "[name=search]").get_property("value")) == (before, "chart-11")


def test_a_shared_link_works_in_a_tab_that_is_open(page, site):
    page.execute_script("window.sameDocument = true")
    for view, found in [("search=chart-119", ["chart-119"]), ("status=stale&source=gone-since", ["lost"])]:
        page.get(f"{(site / 'index.html').as_uri()}#{view}")
        until(page, lambda found=found: names(page) == found)
    assert page.execute_script("return window.sameDocument")
    assert one(page, "[name=search]").get_property("value") == ""


@pytest.mark.parametrize("hidden", ["values.yaml", "charts/", "file:"])
def test_a_search_finds_only_what_is_shown(page, hidden):
    one(page, "[name=search]").send_keys(hidden)
    assert names(page) == []


def test_show_more_moves_the_focus_to_the_first_new_row(page):
    one(page, "#more").send_keys(Keys.ENTER)
    assert page.switch_to.active_element.text == names(page)[100]
    page.switch_to.active_element.send_keys(Keys.ENTER)
    until(page, lambda: page.find_elements("css selector", "main .back"))
    one(page, "main .back").click()
    assert len(names(page)) == 124
