"""A server that needs a key."""

from playwright.sync_api import expect

from tests.web.servers import running_server

FULL, READ_ONLY = "full-key-for-the-page-test", "read-key-for-the-page-test"


def enter(page, key, reason):
    expect(page.get_by_role("dialog")).to_contain_text(reason)
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_the_key_is_asked_for_and_travels_only_in_a_header(page, tmp_path, download):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with running_server(tmp_path, api_key=FULL, read_key=READ_ONLY) as server:
        page.goto(f"{server.url}/#ask?q=Which+drug+reverses+dabigatran&collection=demo")
        enter(page, "guess", "Whoever runs this server")
        enter(page, READ_ONLY, "not accepted")
        expect(page.locator(".answer h3").first).to_have_text("Idarucizumab")

        page.get_by_role("link", name="Library").click()
        assert b"Idarucizumab" in download("Export").read_bytes()
        page.locator("input[type=file]").set_input_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Zinc."}
        )
        page.get_by_role("button", name="Use another key").click()
        enter(page, FULL, "not change anything")
        expect(page.get_by_role("group", name="Files into default")).to_be_visible()

        page.get_by_role("button", name="Forget the key").click()
        page.get_by_role("button", name="Not now").click()
        expect(page.get_by_role("alert")).to_contain_text("needs an API key")
    assert "key-for-the-page" not in " ".join([*addresses, page.url, server.log.read_text()])


def test_a_late_refusal_does_not_ask_again_after_not_now(page, hold):
    next_listing, next_question = hold("**/collections"), hold("**/answer")
    page.goto("/#ask?q=Why&collection=demo")
    question = next_question()
    next_listing().fulfill(status=401)
    page.get_by_role("button", name="Not now").click()
    expect(page.locator("#trouble")).to_contain_text("needs an API key")
    question.fulfill(status=401)
    expect(page.locator("#answers")).to_contain_text("needs an API key")
    expect(page.get_by_role("dialog")).to_be_hidden()
