"""The formats for people, on results that are made here."""

import pytest
from markdown_it import MarkdownIt
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from preflight.compare.objects import Change
from preflight.diff.results import ApplicationDiff, Cause, DiffResult, Effect, FieldDiff, ObjectDiff, Outcome
from preflight.model.keys import AppKey, ObjectKey
from preflight.report.diff import html, markdown, text
from preflight.report.diff.rows import field_rows
from tests.scan.browser import chromium

MARKUP = "</pre></details><img src=x onerror=\"document.title='run'\"> ``` [a](//b) @team \x1b[2J ##[error]\n::error::x"


def application(name, field, environment=None, kind="Deployment"):
    item = ObjectDiff(ObjectKey("apps", kind, "shop", name), Change.CHANGED, (field,))
    return ApplicationDiff(AppKey(environment, "argocd", name, "apps.yaml"), Change.CHANGED, (item,))


def many(number):
    """Each has a change of its own, and the last is the gravest."""

    def one(index):
        outcome = Outcome(Effect.STOPPED if index == number - 1 else Effect.UPDATED, "Applied on merge.")
        field = FieldDiff(
            ("spec", "size"), Change.CHANGED, "é", f"size-{index}.", None, Cause("v.yaml", index + 1), outcome
        )
        return application(f"app-{index}", field, ("test", "live")[index % 2], "Job" if index == 7 else "Deployment")

    return DiffResult("0" * 40, tuple(map(one, range(number))))


def with_markup():
    field = FieldDiff(("data", MARKUP), Change.CHANGED, "a", MARKUP, None, Cause(MARKUP, 1, False, MARKUP))
    field = field._replace(outcome=Outcome(Effect.ACCESS, MARKUP))
    unchecked = ApplicationDiff(AppKey(MARKUP, "", MARKUP, MARKUP), Change.UNCHECKED, reason=MARKUP)
    return DiffResult("0" * 40, (application(MARKUP, field, MARKUP, MARKUP), unchecked), (MARKUP,), (MARKUP,))


def rows(before, after):
    return [sign + line for sign, line in field_rows(FieldDiff(("data", "a"), Change.CHANGED, before, after))]


def test_text_is_compared_by_line():
    old = "".join(f"line {number}\n" for number in range(20))
    assert rows(old, old.replace("line 9", "nine")) == [
        *("@data.a", "   line 7", "   line 8", "-  line 9", "+  nine", "   line 10", "   line 11")
    ]


def test_json_on_one_long_line_is_compared_by_line():
    old = "{" + ", ".join(f'"key{number}": {number}' for number in range(20)) + "}"
    assert [row for row in rows(old, old.replace(": 9", ": 0")) if row[0] in "+-"] == [
        '-    "key9": 9,',
        '+    "key9": 0,',
    ]


def test_a_long_line_is_cut_to_where_it_differs():
    assert rows("a" * 400 + "old" + "z" * 400, "a" * 400 + "new" + "z" * 400) == [
        f"{sign}data.a: …{'a' * 40}{word}{'z' * 40}…" for sign, word in (("-", "old"), ("+", "new"))
    ]


def test_a_string_does_not_look_like_the_number_that_it_was():
    assert rows(1, "1") == ["-data.a: 1", '+data.a: "1"']


@pytest.mark.parametrize("limit", [1000, 5000, 65_000])
def test_markdown_keeps_the_gravest_and_counts_the_rest(limit):
    report = markdown.render(many(500), limit)
    assert limit / 3 < len(report.encode()) <= limit
    assert report.split("### ")[1].startswith("Scaled to zero: Deployment app-499")
    assert f"{500 - report.count('### ')} more changes did not fit" in report


def test_users_text_stays_text_in_markdown_and_in_a_terminal():
    page = MarkdownIt().render(markdown.render(with_markup()))
    assert [tag for tag in ("<img", "<a ", "</details>") if tag in page] == []
    for report in (markdown.render(with_markup()), text.render(with_markup())):
        assert [it for it in ("\x1b", "##[", "\n::") if it in report] == []


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def show(browser, tmp_path, result):
    (tmp_path / "diff.html").write_text(html.render(result), encoding="utf-8")
    browser.get((tmp_path / "diff.html").as_uri())
    assert browser.get_log("browser") == []


def shown(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('section:not([hidden]) > .card:not([hidden]) > summary b')]"
        ".map(title => title.textContent)"
    )


@pytest.mark.real
def test_the_page_searches_and_filters(browser, tmp_path):
    show(browser, tmp_path, many(500))
    assert len(shown(browser)) == 500
    for name, choice, expected in (
        ("effect", "scaled to zero", ["Deployment app-499"]),
        ("kind", "Job", ["Job app-7"]),
        ("environment", "test", [f"Deployment app-{index}" for index in range(0, 500, 2)]),
    ):
        menu = Select(browser.find_element(By.NAME, name))
        menu.select_by_visible_text(choice)
        assert shown(browser) == expected
        menu.select_by_index(0)
    browser.find_element(By.NAME, "words").send_keys("SIZE-42.")
    assert shown(browser) == ["Deployment app-42"]
    browser.find_element(By.CSS_SELECTOR, "[value=applications]").click()
    assert shown(browser) == ["app-42 (test)"]
    assert browser.find_element(By.NAME, "shown").text == "1 of 500"


@pytest.mark.real
def test_users_text_stays_text_on_the_page(browser, tmp_path):
    show(browser, tmp_path, with_markup())
    assert browser.find_elements(By.TAG_NAME, "img") == []
    assert "<img src=x" in browser.find_element(By.TAG_NAME, "main").text
