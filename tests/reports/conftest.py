import shutil
from urllib.parse import unquote

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


class Tab:
    """A report in the browser."""

    def __init__(self, browser, report, width, **device):
        viewport = {"width": width, "height": 800}
        self.page = browser.new_page(viewport=viewport, offline=True, **device)
        self.page.set_default_timeout(20_000)
        self.problems, self.requests, self.folder = [], [], report.folder
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto((report.folder / "index.html").as_uri())
        self.settle()

    def settle(self):
        self.page.wait_for_function("!document.querySelector('[aria-busy=true]')")

    def choose(self, figure, control, option):
        self.page.select_option(f"#{figure} select[name={control}]", option)
        self.settle()

    def texts(self, figure):
        return self.page.locator(f"#{figure} .figure :is(text, td)").all_text_contents()

    def marks(self, figure):
        return self.page.locator(f"#{figure} .role-mark > path")

    def charts(self):
        """Return the figures that have drawn any marks."""
        drawn = self.page.locator("section:has(.role-mark > path)")
        return drawn.evaluate_all("sections => sections.map(section => section.id)")

    def tooltip(self, mark):
        mark.hover()
        return self.page.locator("#vg-tooltip-element.visible").inner_text()

    def download_svg(self, figure):
        with self.page.expect_download() as download:
            self.page.click(f"#{figure} button")
        return download.value.path().read_text(encoding="utf-8")


@pytest.fixture
def show(browser):
    """Open reports, and afterwards check that none logged anything or left its folder."""
    tabs = []

    def opened(report, width=1100, **device):
        tabs.append(Tab(browser, report, width, **device))
        return tabs[-1]

    yield opened
    for tab in tabs:
        links = tab.page.locator("a[download]").evaluate_all(
            "all => all.map(a => a.getAttribute('href'))"
        )
        tab.page.close()
        assert tab.problems == []
        assert [url for url in tab.requests if not url.startswith(tab.folder.as_uri())] == []
        assert links and all((tab.folder / unquote(link)).is_file() for link in links)
