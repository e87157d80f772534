"""A server that is starting, busy, slow, empty or out of reach."""

from playwright.sync_api import expect

from tests.web.steps import ask, open_question

QUESTION, ANSWER = "Which drug reverses dabigatran?", "Idarucizumab"
AT_ONCE = {"Retry-After": "0.01"}


def test_a_slow_reply_does_not_overwrite_a_newer_one(page, hold):
    next_call = hold("**/answer")
    open_question(page, QUESTION)
    slow = next_call()
    expect(page.get_by_text("Reading…")).to_be_visible()
    with page.expect_event("requestfailed", lambda request: request == slow.request):
        ask(page, "What is the antidote for opioid overdose?")
    next_call().continue_()
    expect(page.locator(".answer h3").first).to_have_text("Naloxone")


def test_a_question_waits_through_a_first_start_and_a_busy_server(page, hold):
    next_call, next_check, banner = hold("**/answer"), hold("**/ready"), page.locator("#banner")
    open_question(page, QUESTION)
    next_check().fulfill(status=503, json={"code": "not_ready", "detail": "Starting."})
    expect(banner).to_have_text("Starting.")
    for code in ("not_ready", "judge_loading"):
        next_call().fulfill(status=503, headers=AT_ONCE, json={"code": code, "detail": f"{code}."})
        expect(banner).to_have_text(f"{code}. The page will wait for it.")
    next_call().fulfill(status=429, headers=AT_ONCE)
    expect(banner).to_contain_text("busy")
    next_call().continue_()
    expect(page.locator(".answer h3").first).to_have_text(ANSWER)
    expect(banner).to_have_text("Starting.")
    next_check().continue_()
    expect(banner).to_be_empty()


def test_offline_and_failed_states_say_what_to_do(page):
    open_question(page, QUESTION, "gone")
    expect(page.get_by_role("alert")).to_contain_text("gone")
    page.locator("#ask select").first.select_option("demo")
    ask(page, QUESTION)
    expect(page.locator(".answer h3").first).to_have_text(ANSWER)

    page.context.set_offline(True)
    page.locator("#answers blockquote").first.click()
    expect(page.locator("#banner")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator("#banner")).to_be_empty()
    # The server's return leaves the document open.
    page.get_by_role("dialog").get_by_role("button", name="Try again").click()
    expect(page.locator("#viewer mark")).to_have_text(ANSWER)


def test_an_empty_server_offers_pasted_text_and_the_library(page):
    page.route("**/collections", lambda route: route.fulfill(json={"collections": []}))
    page.goto("/")
    expect(page.get_by_text("There are no collections yet")).to_be_visible()
    page.get_by_role("button", name="dabigatran").click()
    expect(page.locator(".answer h3").first).to_have_text(ANSWER)
