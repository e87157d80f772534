"""The keyboard, a phone, contrast, and the policy that keeps text from running."""

import pytest
from playwright.sync_api import Error, expect

# Each visible piece of text whose contrast with the nearest painted background is under WCAG's 4.5.
FAINT_TEXT = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => ((value /= 255) <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const light = ([red, green, blue]) => 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05;
  const behind = (element) => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return [...document.body.querySelectorAll("*")].filter((each) => hasText(each) && each.checkVisibility())
    .filter((each) => {
      const ratio = light(channels(getComputedStyle(each).color)) / light(behind(each));
      return Math.max(ratio, 1 / ratio) < 4.5;
    }).map((each) => each.textContent);
}"""
UNLABELLED = """() => [...document.querySelectorAll("input:not([hidden]), select, textarea, progress, button")]
  .filter((each) => !each.labels.length && !each.ariaLabel && !(each.matches("button") && each.textContent))
  .map((each) => each.name)"""


def test_a_question_is_asked_and_its_source_read_by_keyboard_alone(page):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("Tab never reached it")

    page.goto("/")
    tab_to(page.get_by_role("button", name="cystic fibrosis?"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Ask", exact=True)).to_be_focused()
    tab_to(source := page.get_by_role("button", name="The genetics of cystic fibrosis").first)
    page.keyboard.press("Enter")
    expect(page.locator("#viewer mark")).to_be_visible()
    page.keyboard.press("Escape")
    expect(source).to_be_focused()
    tab_to(page.get_by_role("link", name="Library"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Library")).to_be_focused()


def test_each_section_fits_a_phone_and_is_legible_in_light_and_dark(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/#ask?q=Does+examplumab+reduce+migraine+attacks&collection=demo")
    for section, content in [("Ask", ".is-retracted"), ("Library", "#documents li"), ("Tables", "h1"), ("Pairs", "h1")]:
        page.get_by_role("link", name=section, exact=True).click()
        expect(page.locator(f"#{section.lower()} {content}").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FAINT_TEXT) == []
    assert page.evaluate(UNLABELLED) == []


def test_the_policy_forbids_markup_from_strings(page):
    policy = page.goto("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>text</b>'")
