"""Headless Chromium for the tests of retrace's pages. A test file starts it once:

    @pytest.fixture(scope="module")
    def browser():
        with Browser() as started:
            yield started
"""
import io
import os
import shutil

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--force-color-profile=srgb", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE_SECONDS = 180


class Browser:
    """`driver` is Selenium's own; the methods are short forms of what most tests do. Selectors are CSS."""

    def __init__(self, width=1440, height=900):
        chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
        if not chromium or not chromedriver:
            pytest.skip("needs chromium and chromedriver on PATH")
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Service(chromedriver), options=options)
        self.driver.set_script_timeout(PATIENCE_SECONDS)
        self.resize(width, height)
        self.prefer_scheme("light")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.driver.quit()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer_scheme(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, address):
        """Loads the page afresh, even if only the part after # is new."""
        self.driver.get("about:blank")
        self.driver.get(address)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait(self, condition):
        """Returns the first true value of condition()."""
        return WebDriverWait(self.driver, PATIENCE_SECONDS, poll_frequency=0.05).until(lambda _: condition())

    def find(self, selector):
        return self.wait(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        """The text of each matching element that is not hidden."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter((each) => each.checkVisibility()).map((each) => each.textContent)", selector)

    def click(self, label):
        """Clicks the button with this text."""
        self.wait(lambda: self.run("return [...document.querySelectorAll('button')]"
                                   ".find((each) => each.textContent === arguments[0] && each.checkVisibility())",
                                   label)).click()

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def wait_for_pictures(self):
        """Waits until the picture viewer shows what it was last given."""
        self.find(".viewer[aria-busy=false]")

    def screenshot(self):
        return Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")

    def errors(self):
        """Exceptions, refused loads and other errors of the console since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
