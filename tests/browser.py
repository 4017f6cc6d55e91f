"""Driving a report's page in Chromium."""

import re
from pathlib import Path
from urllib.parse import urlencode


class Page:
    def __init__(self, browser, path, address, width):
        self.tab = browser.new_page(viewport={"width": width, "height": 900})
        self.tab.set_default_timeout(20_000)
        self.trouble, self.requests = [], []
        self.tab.on("console", lambda message: self.trouble.append(message.text))
        self.tab.on("pageerror", lambda error: self.trouble.append(error))
        self.tab.on("request", lambda request: self.requests.append(request.url))
        self.tab.goto(f"{path.resolve().as_uri()}#{address}")
        self.wait_until_shown()

    def wait_until_shown(self):
        """The page gives an entry of the history a state once it has drawn its view."""
        self.tab.wait_for_selector("body.scripted")
        while not self.tab.evaluate("new Promise(done => requestAnimationFrame(() => done(history.state !== null)))"):
            assert self.trouble == []
        self.tab.evaluate("new Promise(requestAnimationFrame)")
        self.tab.wait_for_selector("[aria-busy=true]", state="detached")

    def go(self, view, filters=None):
        self.tab.evaluate("address => { location.hash = address }", f"{view}?{urlencode(filters or {})}")
        self.wait_until_shown()

    def follow(self, link):
        link.click()
        self.wait_until_shown()

    def back(self):
        self.tab.evaluate("new Promise(done => { addEventListener('hashchange', () => done()); history.back() })")
        self.wait_until_shown()

    def choose(self, key, text):
        self.find(f"[id='filter-{key}']").select_option(label=text)
        self.wait_until_shown()

    def slide(self, stop):
        self.find(".slider input").fill(str(stop))
        self.wait_until_shown()

    def find(self, selector):
        return self.tab.locator(selector)

    def text(self, selector):
        return self.find(selector).text_content()

    def numbers(self, within):
        """The texts of the live numbers, by their keys."""
        pairs = self.find(f"{within} [data-key]").evaluate_all("all => all.map(e => [e.dataset.key, e.textContent])")
        return dict(pairs)

    def picked(self):
        """The count that heads the images or the labels."""
        return int(re.match(r"[\d,]+", self.text("#picked"))[0].replace(",", ""))

    def download(self, button):
        with self.tab.expect_download() as started:
            self.tab.get_by_role("button", name=button).click()
        return Path(started.value.path())

    def overflow(self):
        return self.tab.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
