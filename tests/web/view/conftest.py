"""Real Chromium before a real server. Every test fails if its page logs an error or asks another origin."""

import shutil
from contextlib import contextmanager
from datetime import timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE = 60_000  # milliseconds; only a failure waits this long


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright's event loop runs, no async test can."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs `chromium` on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


class Operator:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.errors, self.requests = [], []
        self.expected = []  # Chromium logs each refused or failed request: the parts that name those
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(f"uncaught: {error}"))
        page.on("request", lambda request: self.requests.append(request.url))

    def sign_in(self, token=None):
        self.page.goto(f"{self.server.url}/#token={token or self.server.operator_token}")
        self.settle()
        return self

    def settle(self):
        expect(self.page.locator("body[data-connected]:not([data-busy]) #standing .pulse")).to_be_attached()

    def press(self, *keys):
        """Each once the last has been carried out, or has opened its dialog."""
        for key in keys:
            self.page.keyboard.press(key)
            expect(self.page.locator("body:not([data-busy]), body:has(dialog)")).to_be_attached()

    def search(self, text):
        self.press("/")
        self.page.get_by_role("searchbox").fill(text)
        self.press("Enter")

    @contextmanager
    def delaying(self, path):
        """The next request for this path waits until the block ends."""
        held, ended = [], False
        self.page.route(
            f"**/{path}", lambda route: route.continue_() if ended else held.append(route), times=1
        )
        yield
        ended = True
        for route in held:
            route.continue_()

    def sees(self, text, within="main"):
        expect(self.page.locator(within)).to_contain_text(text)

    def is_told(self, text):
        self.sees(text, "#message")

    def counts(self, selector, count):
        expect(self.page.locator(selector)).to_have_count(count)

    def spills(self):
        """What is wider than its box, of the parts that must never scroll sideways."""
        return self.page.locator("html, #tabs, main, .detail, .dashboard, .live, aside").evaluate_all(
            "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.cloneNode().outerHTML)"
        )


@pytest.fixture
def serve(start_server, clock):
    """Serves the test's store, an hour after the test's clock."""
    return lambda *arguments: start_server(
        *arguments, env={"LIBRARIAN_NOW": (clock.now + timedelta(hours=1)).isoformat()}
    )


@pytest.fixture
def visit(browser, serve):
    """Starts a server, and gives an operator before a blank page."""
    operators = []

    def sit_down(**options):
        operators.append(Operator(browser.new_page(**{"timezone_id": "UTC"} | options), serve()))
        return operators[-1]

    yield sit_down
    for operator in operators:
        operator.page.context.close()
        assert operator.requests
        assert [url for url in operator.requests if not url.startswith(f"{operator.server.url}/")] == []
        assert [error for error in operator.errors if not any(p in error for p in operator.expected)] == []
        assert "Traceback" not in operator.server.log.read_text()


@pytest.fixture
def varied(library, say):
    """One proposal of each kind, each in a scope of its own name, and one merge that the dream applied."""
    say("The API listens on port 8080.", "The API listens on port 9090.", scope="project:pair")
    say(*(f"Backups are kept for {days} days." for days in (7, 14, 30)), scope="project:chain")
    say("The cache holds 500 entries.", "The cache holds 900 entries.", scope="project:contest", dated=False)
    say("Tags are signed.", "Tags are signed.", scope="project:copies")
    jobs = {"build": "Build the web bundle", "migrate": "Apply the migrations", "spell": "Check the spelling"}
    for script, job in jobs.items():
        say(*(f"{job} with `{tool} run {script}`." for tool in ("bun", "pnpm")), scope="project:group")
    library.dream()
    return library
