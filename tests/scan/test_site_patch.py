"""A chart's patch, taken from its page in each way that a visitor would, and given to `git apply`."""

import subprocess

import pytest
from selenium.webdriver import ActionChains

from tests.scan.browser import copied, one, pasted, press_control, texts, until
from tests.scan.corpus import Scanner
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import GitRepository, chart_files

pytestmark = pytest.mark.real
TEXTS = {
    "plain": BAD,
    "crlf": BAD.replace("\n", "\r\n"),
    "command": BAD.replace("Secret", "Secret ##[group] <&amp;> \u202e é\t "),
    "bom": "\ufeff" + BAD[BAD.index("extra") :].rstrip(),
    "blank": BAD + "\n\nlast: 1\n",
}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patches")
    repository = GitRepository(folder / "charts")
    repository.commit({path: text for name in TEXTS for path, text in chart_files(name, TEXTS[name]).items()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFLIGHT_CACHE_DIR", str(folder / "cache"))
        scanner = Scanner(folder).cover(repository.url)
        scanner.run()
    return scanner


def by_the_button(page, _):
    return copied(page, ".patch .copy").encode()


def by_download(page, folder):
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
    page.find_element("link text", "Download").click()
    return until(page, lambda: (folder / "values.patch").exists() and (folder / "values.patch").read_bytes())


def by_the_mouse(page, _):
    page.execute_script("document.querySelector('.diff').scrollIntoView({block: 'center'})")
    first, *_, last = page.find_elements("css selector", ".diff span")
    drag = ActionChains(page, duration=0).move_to_element_with_offset(first, 5 - first.rect["width"] // 2, 0)
    drag.click_and_hold().move_to_element_with_offset(last, last.rect["width"] // 3, 0).release().perform()
    press_control(page, "c")
    return pasted(page).encode()


def visit(browser, scanned, name):
    browser.get(next(scanned.out.glob(f"chart/{name}-*")).as_uri())
    return browser


@pytest.mark.parametrize("take", [by_the_button, by_download, by_the_mouse])
@pytest.mark.parametrize("name", TEXTS)
def test_git_applies_it(browser, scanned, tmp_path, name, take):
    values = tmp_path / f"charts/{name}/values.yaml"
    values.parent.mkdir(parents=True)
    values.write_bytes(TEXTS[name].encode())
    patch = take(visit(browser, scanned, name), tmp_path)
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    fixed = TEXTS[name].replace("metadata:", '"metadata":  # quoted so that Argo CD skips this file')
    assert values.read_bytes() == fixed.encode()
    assert browser.get_log("browser") == []


def test_where_the_clipboard_is_refused_the_patch_is_selected(browser, scanned):
    page = visit(browser, scanned, "crlf")
    page.execute_script("navigator.clipboard.writeText = () => Promise.reject(new Error('refused'))")
    one(page, ".patch .copy").click()
    until(page, lambda: "Ctrl+C" in one(page, ".patch .copy").text)
    press_control(page, "c")
    assert pasted(page) == scanned.charts["crlf"]["fix"]


def test_a_part_of_it_is_copied_as_it_is(browser, scanned):
    page = visit(browser, scanned, "plain")
    page.execute_script("getSelection().selectAllChildren(document.querySelector('.diff .removed'))")
    press_control(page, "c")
    assert pasted(page).rstrip() == "-#   metadata:"


def test_a_workflow_command_is_shown_as_it_is_written(browser, scanned):
    assert all("Secret ##[group] <&amp;>" in text for text in texts(visit(browser, scanned, "command"), ".code"))
