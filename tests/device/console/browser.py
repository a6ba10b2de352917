"""A console in a process of its own, and a person at its page in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, WebDriverException
from selenium.webdriver.support.ui import Select, WebDriverWait

DESKTOP, PHONE = (1280, 800), (375, 760)
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def served(*arguments):
    """Runs a command that serves the console, and gives its process and the address it prints."""
    command = [sys.executable, "-m", "device", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"http://\S+", line) for line in process.stdout)
            yield process, next(filter(None, found))[0]
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def chromium(downloads):
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in (*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield Page(session)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "mobile": size == PHONE}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", metrics | {"deviceScaleFactor": 1}
        )

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition, what=""):
        wait = WebDriverWait(self.driver, 90, 0.1, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except WebDriverException as error:
            shown = self.run("return document.body.innerText")
            raise AssertionError(f"waited for {what!r}, but the page says:\n{shown}") from error

    def find(self, selector, text=""):
        """The first visible match that holds `text`, once there is one."""
        script = """return [...document.querySelectorAll(arguments[0])].find(
            (each) => each.checkVisibility() && each.innerText.includes(arguments[1]))"""
        return self.until(lambda: self.run(script, selector, text), f"{selector} {text}")

    def click(self, text, selector=":is(button, a, label):not(:disabled)"):
        def clicked():
            scope = "dialog[open] " if self.run("return document.querySelector(':modal')") else ""
            element = self.find(scope + selector, text)
            self.run("arguments[0].scrollIntoView({block: 'center'})", element)
            element.click()
            return True

        self.until(clicked)

    def type(self, name, text):
        field = self.find(f"[name={name}]")
        field.clear()
        field.send_keys(text)

    def pick(self, name, value):
        """For date and time fields, whose keystrokes depend on the locale."""
        self.run("arguments[0].value = arguments[1]", self.find(f"[name={name}]"), value)

    def choose(self, name, text):
        self.find(f"select[name={name}]", text)
        Select(self.find(f"select[name={name}]")).select_by_visible_text(text)

    def submit(self, text):
        self.click(text)
        self.until(lambda: not self.run("return document.querySelector(':modal')"), "it to close")

    def errors(self):
        """Of scripts and of the content policy; a request that is refused is none."""
        entries = self.driver.get_log("browser")
        return [it for it in entries if it["level"] == "SEVERE" and it["source"] != "network"]
