"""Swagger UI's "Try it out", with the examples as they stand."""

from playwright.sync_api import expect


def test_the_examples_run(page):
    page.goto("/docs")
    for path, expected in [("/answer", "T-type calcium channels"), ("/generate-qa", '"question"')]:
        call = page.locator(".opblock-post", has=page.locator(f'[data-path="{path}"]'))
        call.locator(".opblock-summary-control").click()
        expect(call.locator("textarea")).to_contain_text("passages")
        call.get_by_role("button", name="Execute").click()
        response = call.locator(".live-responses-table .response")
        expect(response.locator(".response-col_status")).to_have_text("200")
        expect(response).to_contain_text(expected)
