"""Real headless Chromium, against a real server with the real models."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.corpus.formats.mock_ncbi import mock_ncbi
from tests.web.servers import running_server

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package", autouse=True)
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up("The page's tests need Chromium: install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="package")
def ncbi():
    with mock_ncbi(dict.fromkeys(range(1, 13), "2020/01/01")) as mock:
        yield mock


@pytest.fixture(scope="package")
def server(tmp_path_factory, ncbi):
    with running_server(tmp_path_factory.mktemp("page"), ncbi_url=ncbi.url) as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Any script error, breach of the policy or request to another host fails the test."""
    context = browser.new_context(base_url=server.url, permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def hold(page):
    """`next_call = hold(pattern)` stops each matching request until the test answers it, so that no state that it
    checks can pass before a slow machine has seen it."""

    def start(pattern):
        held = []
        page.route(pattern, lambda route: held.append(route))

        def next_call():
            for _ in range(PATIENCE_MS // 50):
                if held:
                    return held.pop(0)
                page.wait_for_timeout(50)
            pytest.fail(f"Nothing asked for {pattern}")

        return next_call

    return start


@pytest.fixture
def download(page):
    def click(name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).first.click()
        path = Path(started.value.path())
        return path.rename(path.with_name(started.value.suggested_filename))

    return click
