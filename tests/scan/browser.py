"""Headless Chromium."""

import contextlib

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.harness.tools import program


def chromium(width=1280, height=900):
    options = webdriver.ChromeOptions()
    options.binary_location = str(program("chromium"))
    # No name resolves, so a page that wanted an outside asset would log an error.
    flags = ("headless=new", "no-sandbox", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND")
    for flag in (*flags, "disable-background-networking", f"window-size={width},{height}"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(str(program("chromedriver"))))


def one(page, selector):
    return page.find_element("css selector", selector)


def texts(page, selector):
    return page.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)


def until(page, condition):
    return WebDriverWait(page, 30, poll_frequency=0.05).until(lambda _: condition())


@contextlib.contextmanager
def phone(page):
    screen = {"width": 380, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    try:
        yield
    finally:
        page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def press_control(page, letter):
    webdriver.ActionChains(page).key_down(webdriver.Keys.CONTROL).send_keys(letter).key_up(
        webdriver.Keys.CONTROL
    ).perform()


def pasted(page):
    """What Ctrl+V hands over."""
    page.execute_script("window.pasted = null; document.onpaste = e => window.pasted = e.clipboardData.getData('text')")
    press_control(page, "v")
    return until(page, lambda: page.execute_script("return window.pasted"))


def copied(page, button):
    one(page, button).click()
    until(page, lambda: one(page, button).text == "Copied")
    return pasted(page)
