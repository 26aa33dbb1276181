"""Headless Chromium."""

from selenium import webdriver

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
